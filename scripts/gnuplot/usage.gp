# `ringtrace plot usage --keep` leaves a whole script, with the variables that this needs.
load here."curves.gp"
