"""From a recipe and labelled footage to a saved model, on MMEngine's Runner."""
