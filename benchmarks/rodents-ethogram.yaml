name: rodents
species: rat
source: Model-written descriptions of the rodent set's six behaviours.
behaviours:
  - name: face_washing
    descriptions:
      - The rat sits on its haunches and wipes its snout and face with both forepaws.
      - It moves its forepaws quickly in small circles over its nose, eyes and ears.
  - name: genital_licking
    descriptions:
      - The rat curls into a ball and lowers its head between its hind legs to lick.
      - It sits hunched, with its head tucked under its belly.
  - name: grooming
    descriptions:
      - The rat turns its head to lick and nibble the fur of its flank or back.
      - It sits twisted to one side and combs its coat with its mouth.
  - name: head_raising
    descriptions:
      - The rat stays low on the floor and lifts its head to sniff the air.
      - It points its nose upwards while its body remains crouched.
  - name: rearing
    descriptions:
      - The rat stands upright on its hind legs, with its forepaws free in the air.
      - It stretches upwards in the open, touching nothing.
  - name: wall_supported_rearing
    descriptions:
      - The rat stands on its hind legs and leans its forepaws against a wall.
      - It stretches up along the side of the cage, which supports it.
