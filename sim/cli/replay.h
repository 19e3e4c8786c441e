/* What `explain` and `show` share: a run that is replayed only as far as its observers care. */
#pragma once

#include "sim/study/trial.h"

/* Sets the trial's engine and runs it, with no metrics and so no summary. Prints the warnings. */
void replay(Trial *trial, const Observer *observers, uint32_t observer_count);
