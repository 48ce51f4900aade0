"""SigLIP 2, which compares pictures with words: for species, and for postures."""

SIGLIP = "google/siglip2-base-patch16-224"
LICENCES = {SIGLIP: "apache-2.0"}

WIDTH = 768

# About the published logit scale, which turns cosines into log odds.
SCALE = 110.0
