source: Model-written for apezoo. No biologist has checked it.
species:
  - name: chimpanzee
    group: ape
    scientific_name: Pan troglodytes
    # A picture does not tell a bonobo from a chimpanzee reliably.
    synonyms: [chimp, bonobo, pan, pan paniscus, great ape, hominidae, primate]
    looks:
      - a chimpanzee
      - a bonobo
      - a black chimpanzee walking on all fours
      - a chimpanzee seen from behind
      - a dark chimpanzee half hidden by leaves
  - {name: gorilla, group: ape, scientific_name: Gorilla, synonyms: [gorilla gorilla, gorilla beringei, great ape, hominidae, primate]}
  - {name: orangutan, group: ape, scientific_name: Pongo, synonyms: [orang utan, pongo pygmaeus, pongo abelii, great ape, hominidae, primate]}
  - {name: gibbon, group: ape, scientific_name: Hylobatidae, synonyms: [siamang, primate]}
  - name: monkey
    scientific_name: Cercopithecidae
    synonyms: [baboon, mandrill, drill, macaque, colobus, guenon, mangabey, langur, monkey prosimian, primate]
    looks: [a monkey, a baboon, a mandrill, a monkey with a long tail]
  - {name: person, scientific_name: Homo sapiens, synonyms: [human, people]}
  - {name: elephant, scientific_name: Elephantidae}
  - name: duiker
    scientific_name: Bovidae
    synonyms: [antelope, bushbuck]
    looks: [a duiker antelope, a dark antelope with horns, an antelope seen from behind, a wild goat]
  - {name: buffalo, scientific_name: Syncerus caffer}
  - {name: pig, scientific_name: Suidae, synonyms: [hog, bushpig, boar], looks: [a wild pig]}
  - {name: leopard, scientific_name: Panthera pardus}
  - {name: small cat, scientific_name: Felidae, synonyms: [cat], looks: [a small wild cat]}
  - {name: civet, scientific_name: Viverridae, synonyms: [genet]}
  - {name: mongoose, scientific_name: Herpestidae}
  - {name: dog, scientific_name: Canidae, synonyms: [jackal]}
  - {name: bear, scientific_name: Ursidae, looks: [a bear, a panda]}
  - {name: pangolin, scientific_name: Manidae}
  - {name: porcupine, group: rodent, scientific_name: Hystricidae}
  - {name: squirrel, group: rodent, scientific_name: Sciuridae}
  - {name: rat, group: rodent, scientific_name: Muroidea, synonyms: [mouse, mice]}
  - {name: bat, scientific_name: Chiroptera}
  - {name: bird, scientific_name: Aves}
  - name: nothing
    synonyms: [blank, empty, vehicle]
    looks:
      - vegetation, no animal
      - leaves
      - a tree trunk
      - a rock
      - a tree stump
      - an empty forest
      - branches and vines at night
      - a dark tree trunk half hidden by leaves
      - a dark shadow among leaves
      - a cartoon logo in the corner of a picture
