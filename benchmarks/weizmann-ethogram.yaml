species: person
source: >-
  The ten actions of the Weizmann set (Blank, Gorelick, Shechtman, Irani and Basri). The names
  in words and the descriptions are model-written; each synonym is the set's own label.
licence: Apache-2.0
multi_label: false
behaviours:
  - name: bending
    synonyms: [bend]
    descriptions:
      - A person bends forward at the waist to reach the ground, then straightens up.
      - A person stoops to pick something up.
  - name: jumping_jacks
    synonyms: [jack]
    descriptions:
      - A person jumps with the legs apart and both arms overhead, then brings them together.
      - A person does star jumps on the spot.
  - name: jumping_forward
    synonyms: [jump]
    descriptions:
      - A person jumps forward again and again with both feet together.
      - A person crosses the ground in short leaps on two legs.
  - name: jumping_in_place
    synonyms: [pjump]
    descriptions:
      - A person bounces straight up and down with the arms at the sides.
      - A person jumps on the spot with both feet together.
  - name: running
    synonyms: [run]
    descriptions:
      - A person runs past with long, fast strides.
      - A person jogs along with bent arms.
  - name: galloping_sideways
    synonyms: [side]
    descriptions:
      - A person faces forward and moves sideways, opening and closing the legs.
      - A person shuffles to one side with springy steps.
  - name: hopping_on_one_leg
    synonyms: [skip]
    descriptions:
      - A person hops forward on one foot with the other leg bent behind.
      - A person crosses the ground in short leaps on a single leg.
  - name: walking
    synonyms: [walk]
    descriptions:
      - A person walks past at a steady pace.
      - A person strolls along upright, one step after another.
  - name: waving_one_hand
    synonyms: [wave1]
    descriptions:
      - A person stands still and waves one arm overhead.
      - A person raises and lowers a single hand.
  - name: waving_both_hands
    synonyms: [wave2]
    descriptions:
      - A person stands still and waves both arms overhead.
      - A person raises and lowers two hands at once.
