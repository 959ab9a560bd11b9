from pykeras3r._text.cleaning import *
from pykeras3r._text.verbs import *
from pykeras3r._text.sequences import *
