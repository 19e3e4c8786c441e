#include "sim/cli/replay.h"

#include "sim/output/print.h"

void replay(Trial *trial, const Observer *observers, uint32_t observer_count) {
    trial->observers = g_memdup2(observers, observer_count * sizeof *observers);
    trial->engine = engine_new(trial->model, trial->observers, observer_count);
    engine_run(trial->engine);
    print_warnings(&trial->model->workload->warnings);
    print_warnings(&trial->scenario->warnings);
    print_warnings(&trial->model->warnings);
    print_warnings(engine_warnings(trial->engine));
}
