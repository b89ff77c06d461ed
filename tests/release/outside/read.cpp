#include "read.c"
