"""What a checkout from 0.5.20 on has in the place of the same files of ../stand-in."""
