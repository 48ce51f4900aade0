species: great ape
source: >-
  The behaviour names are those of the PanAf500 data set. The shares are those of its labelled
  bouts, but for camera_interaction and sitting_on_back, which are guesses. The rest is
  model-written for apezoo; it is not the data set's definitions, and no primatologist has
  checked it.
licence: Apache-2.0
multi_label: false
behaviours:
  - name: camera_interaction
    share: 0.02
    close: true
    motion: [still, slow]
    looks:
      - an extreme close-up of the face of a {species}.
      - a {species} staring into the lens, its face filling the picture.
      - a {species} right in front of the camera, looking at it.
    synonyms: [camera_inspection]
    descriptions:
      - An ape comes close to the camera and stares into the lens, its face filling the picture.
      - An ape reaches out to touch, sniff or tap the camera.
      - An ape stops what it is doing and peers at the camera, moving its head from side to side.
  - name: climbing_down
    share: 0.006
    motion: [down]
    looks: &aloft
      - a {species} hanging from a branch by its arms.
      - a {species} climbing a tree.
      - a {species} dangling from a vine above the ground.
      - a {species} clinging to a tree trunk.
      - a camera trap photo of a {species} hanging in a tree.
    synonyms: [descending, climb_down]
    descriptions:
      - An ape climbs down a tree trunk or vine towards the ground.
      - An ape lowers itself from the branches, gripping with its hands and feet in turn.
      - An ape slides feet first down a stem and steps onto the forest floor.
  - name: climbing_up
    share: 0.019
    motion: [up]
    looks: *aloft
    synonyms: [ascending, climb_up]
    descriptions:
      - An ape climbs up a tree trunk or vine, away from the ground.
      - An ape pulls itself higher hand over hand while its feet push against the bark.
      - An ape grasps a stem and ascends towards the canopy.
  - name: hanging
    share: 0.05
    motion: [still, slow]
    looks: *aloft
    synonyms: [hang, suspended]
    descriptions:
      - An ape hangs from a branch by one or both arms, with its body dangling below.
      - An ape holds on to a vine above the ground and sways, neither rising nor descending.
      - An ape is suspended in a tree, its weight carried by its hands or feet.
  - name: running
    share: 0.011
    motion: [fast]
    looks: &on_all_fours
      - a photo of a {species} walking.
      - a {species} standing on all fours.
      - a {species} walking on all fours.
      - a {species} knuckle-walking on four legs.
    synonyms: [run, galloping]
    descriptions:
      - An ape runs fast across the ground on all fours.
      - An ape gallops through the forest in long, bounding strides.
      - An ape rushes past, with its arms and legs swinging rapidly.
  - name: sitting
    share: 0.41
    motion: [still]
    looks:
      - a photo of a {species} sitting.
      - a {species} sitting on the ground.
      - a seated {species} resting with its back upright.
      - a {species} squatting on its haunches.
      - a {species} sitting on the ground, seen from behind.
      - a camera trap photo of a {species} sitting.
    synonyms: [sit, seated]
    descriptions:
      - An ape sits on the ground or on a branch, with its trunk upright.
      - An ape rests on its haunches in one place, with its legs bent and its hands free.
      - An ape stays seated while it looks around or handles something.
  - name: sitting_on_back
    share: 0.01
    motion: [slow]
    looks:
      - a baby {species} riding on the back of its mother.
    synonyms: [dorsal_riding, riding_on_back]
    descriptions:
      - A young ape rides on the back of an adult.
      - An infant sits astride its mother's back and grips her hair as she walks.
      - A small ape is carried on top of a larger one.
  - name: standing
    share: 0.2
    motion: [still]
    looks: *on_all_fours
    synonyms: [stand]
    descriptions:
      - An ape stands still on all fours, with its weight on its knuckles and feet.
      - An ape pauses with its limbs straight and its body clear of the ground.
      - An ape stands in one place on two or four limbs, without stepping forward.
  - name: walking
    share: 0.3
    motion: [slow]
    looks: *on_all_fours
    synonyms: [walk, knuckle_walking]
    descriptions:
      - An ape walks at a steady pace on its knuckles and feet.
      - An ape moves along a forest path on all fours, one step after another.
      - An ape crosses the ground without hurry.
