species: orangutan
source: Model-written as an example. No primatologist has checked it.
licence: Apache-2.0
behaviours:
  - name: resting
    synonyms: [sitting, lying]
    descriptions:
      - An orangutan sits or lies still on a branch or on the ground.
  - name: travelling
    synonyms: [walking]
    descriptions:
      - An orangutan walks on its fists and feet along the ground or a bough.
  - name: climbing
    synonyms: [climbing_up, climbing_down]
    descriptions:
      - An orangutan goes up or down a trunk or liana, gripping with hands and feet.
  - name: suspending
    synonyms: [hanging]
    descriptions:
      - An orangutan hangs below a branch by its arms or legs.
  - name: feeding
    descriptions:
      - An orangutan picks fruit, leaves or bark and eats it.
  - name: nest_building
    descriptions:
      - An orangutan bends and weaves branches into a platform to sleep on.
