# `ringtrace plot energy --keep` leaves a whole script, with the variables that this needs.
load here."curves.gp"
