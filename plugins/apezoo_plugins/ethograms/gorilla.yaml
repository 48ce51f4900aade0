species: gorilla
source: >-
  Model-written for apezoo: the choice of behaviours, their descriptions and their synonyms. It
  follows no published ethogram, and no primatologist has checked it.
licence: Apache-2.0
multi_label: false
behaviours:
  - name: resting
    motion: [still]
    synonyms: [rest, inactive]
    descriptions:
      - A gorilla sits still in one place, doing little.
      - A gorilla lies on its belly, back or side in the vegetation.
  - name: feeding
    motion: [still]
    synonyms: [eating, feed]
    descriptions:
      - A seated gorilla strips leaves from a stem, folds them and chews them.
      - A gorilla picks up fruit, pith or bark and puts it into its mouth.
  - name: travelling
    motion: [slow]
    synonyms: [travel, traveling, walking]
    descriptions:
      - A gorilla walks on its knuckles and feet from one place to another.
      - Gorillas file along a forest trail on all fours.
  - name: climbing
    motion: [up, down]
    synonyms: [climb]
    descriptions:
      - A gorilla climbs up or down a tree trunk, gripping it with its hands and feet.
      - A gorilla moves carefully along branches above the ground.
  - name: chest_beating
    synonyms: [chest_beat]
    descriptions:
      - A gorilla rises on two legs and beats its chest rapidly with cupped hands.
      - A gorilla drums on its chest with each hand in turn.
  - name: charging
    motion: [fast]
    synonyms: [charge, bluff_charge]
    descriptions:
      - A silverback rushes forward or sideways, tearing at plants and thumping the ground.
      - A gorilla runs hard at another animal and stops or veers away at the last moment.
  - name: nest_building
    motion: [still]
    synonyms: [nesting]
    descriptions:
      - A gorilla bends stems and branches inward and tucks them under its body.
      - A gorilla pulls leafy plants into a ring around itself to make a bed.
  - name: grooming
    motion: [still]
    synonyms: [groom]
    descriptions:
      - A gorilla parts another's hair and picks through it with its fingers or lips.
      - A gorilla looks closely at its own arm or leg and cleans the hair.
  - name: playing
    synonyms: [play]
    descriptions:
      - Young gorillas wrestle, roll over and chase each other with open mouths.
      - A young gorilla twirls, tumbles or swings from a vine.
  - name: infant_carrying
    synonyms: [carrying_an_infant]
    descriptions:
      - A gorilla walks with an infant riding on her back.
      - A mother holds a baby against her chest with one arm as she moves.
  - name: wading
    motion: [slow]
    synonyms: [wade]
    descriptions:
      - A gorilla moves slowly through a swamp or stream, up to its waist in water.
      - A gorilla crosses a pool upright, holding its arms above the surface.
  - name: camera_reaction
    close: true
    synonyms: [camera_interaction]
    descriptions:
      - A gorilla stops and stares at the camera.
      - A gorilla comes close to sniff, touch or strike the camera.
