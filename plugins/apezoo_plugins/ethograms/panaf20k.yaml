species: chimpanzee
source: >-
  The behaviour names are those of the PanAf20K data set, in the order of its authors' code. The
  descriptions and synonyms are model-written for apezoo; they are not the data set's
  definitions, and no primatologist has checked them.
licence: Apache-2.0
multi_label: true
# Bare label vectors are read in this order, so it must not change.
behaviours:
  - name: camera_reaction
    synonyms: [camera_reactivity]
    descriptions:
      - A chimpanzee notices the camera and stares at it.
      - A chimpanzee approaches the camera to touch, sniff or poke it.
      - A chimpanzee startles at the camera, then backs away or makes a detour around it.
  - name: tool_use
    synonyms: [using_a_tool, tool_using]
    descriptions:
      - A chimpanzee pushes a stick into a nest or hole to get termites, ants or honey.
      - A chimpanzee cracks nuts by striking them with a stone or a piece of wood.
      - A chimpanzee dips a twig or a wad of leaves into water and lifts it to its mouth.
  - name: object_carrying
    synonyms: [carrying_an_object, object_transport]
    descriptions:
      - A chimpanzee walks while holding a stick, stone or fruit in its hand.
      - A chimpanzee takes an object from one place to another in its mouth or under its arm.
  - name: bipedal
    synonyms: [bipedalism, bipedal_posture]
    descriptions:
      - A chimpanzee stands upright on two legs, with its hands off the ground.
      - A chimpanzee walks or runs on its hind legs alone.
  - name: feeding
    synonyms: [eating, feed]
    descriptions:
      - A chimpanzee puts fruit, leaves or insects into its mouth and chews.
      - A chimpanzee picks, peels and eats food with its hands and lips.
  - name: chimp_carrying
    synonyms: [infant_carrying, carrying_an_infant]
    descriptions:
      - A chimpanzee carries an infant that rides on its back.
      - A mother moves with a baby clinging to her belly.
  - name: vocalisation
    synonyms: [vocalization, calling]
    descriptions:
      - A chimpanzee calls with its lips pushed forward, hooting louder and louder.
      - A chimpanzee screams, barks or grunts with its mouth open.
  - name: climbing
    motion: [up, down]
    synonyms: [climb]
    descriptions:
      - A chimpanzee climbs up or down a tree trunk or vine.
      - A chimpanzee clambers through branches, gripping with its hands and feet.
  - name: aggression
    synonyms: [aggressive_behaviour, fighting]
    descriptions:
      - A chimpanzee attacks another by hitting, kicking, dragging or biting it.
      - A chimpanzee lunges at or chases another, which screams and flees.
  - name: travel
    motion: [slow, fast]
    synonyms: [travelling, traveling]
    descriptions:
      - A chimpanzee walks or runs on all fours from one place to another.
      - Chimpanzees pass along a forest trail, one behind the other.
  - name: sex
    synonyms: [mating, copulation, sexual_behaviour]
    descriptions:
      - A male chimpanzee mounts a crouching female from behind and mates with her.
      - A female chimpanzee presents her swelling to a male, who inspects it.
  - name: piloerection
    synonyms: [bristling, hair_erection]
    descriptions:
      - A chimpanzee's hair stands on end, so that its body looks larger.
      - An excited or alarmed chimpanzee bristles across its shoulders, back and arms.
  - name: social_interaction
    synonyms: [socialising, socializing]
    descriptions:
      - Two chimpanzees greet each other with a touch, an embrace or a kiss.
      - A chimpanzee gestures to another, begs from it or peers closely at what it is doing.
  - name: grooming
    motion: [still]
    synonyms: [groom]
    descriptions:
      - A chimpanzee parts another's hair with its fingers and picks at the skin.
      - A seated chimpanzee looks closely at a patch of hair and cleans it with fingers and lips.
  - name: display
    synonyms: [displaying, charging_display]
    descriptions:
      - A chimpanzee sways and charges, shaking or dragging branches and slapping the ground.
      - A chimpanzee drums on a tree's buttress roots with its feet, or hurls a stone at the trunk.
  - name: cross_species_interaction
    synonyms: [interspecific_interaction]
    descriptions:
      - A chimpanzee watches, approaches or avoids an animal of another species.
      - A chimpanzee chases or handles another kind of animal, such as a monkey or an antelope.
  - name: resting
    motion: [still]
    synonyms: [rest, inactive]
    descriptions:
      - A chimpanzee sits still in one place, doing little.
      - A chimpanzee lies on the ground or on a branch, relaxed or asleep.
  - name: playing
    synonyms: [play]
    descriptions:
      - Young chimpanzees wrestle, tickle and chase each other with relaxed, open mouths.
      - A young chimpanzee swings, spins, somersaults or tosses an object for its own sake.
