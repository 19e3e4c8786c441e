#include "core/sched/fairshare.h"

#include <math.h>
#include <string.h>

#define LEAST_USE 0.01

typedef struct {
    Time as_of;
    double cpu_hours; /* decayed, as of then */
    /* The rest are sums over its running jobs. */
    Amount cpu, gpus;
    int64_t jobs;
    Integral starts, gpu_starts;
} Use;

struct Ledger {
    const Model *model;
    const Fairshare *factors;
    double decay_rate; /* for each hour */
    double floor_decay;
    Use uses[];
};

static double hours(Integral span) {
    return (double)span / HOUR;
}

Ledger *ledger_new(const Model *model) {
    if (model->account_count == 0)
        return NULL;
    Ledger *ledger = g_malloc0(sizeof *ledger + model->account_count * sizeof(Use));
    ledger->model = model;
    ledger->factors = &model->scenario->policy.fairshare;
    ledger->decay_rate = ledger->factors->hist_hours > 0 ? M_LN10 / ledger->factors->hist_hours : 0;
    /* A little less than the true decay, to be safe from rounding. */
    ledger->floor_decay = exp(-ledger->decay_rate * hours(FLOOR_SPAN)) * (1 - 1e-9);
    return ledger;
}

void ledger_free(Ledger *ledger) {
    g_free(ledger);
}

static double cpu_hours(const Ledger *ledger, const Use *use, Time now) {
    const double span = hours(now - use->as_of), slots = (double)use->cpu / MILLI;
    if (ledger->decay_rate == 0 || span == 0)
        return use->cpu_hours + slots * span;
    const double kept = exp(-ledger->decay_rate * span);
    return use->cpu_hours * kept + slots * (1 - kept) / ledger->decay_rate;
}

void ledger_record(Ledger *ledger, const Running *running, Time now, int32_t sign) {
    Use *use = &ledger->uses[running->class->account];
    use->cpu_hours = cpu_hours(ledger, use, now);
    use->as_of = now;
    use->cpu += sign * running->cpu;
    use->jobs += sign;
    use->starts += (Integral)sign * running->start;
    VEC_EACH (part, &running->placement) {
        const Amount gpus = part->chunk->gpu.use == USE_SHARED ? 0 : sign * part->gpu_amount;
        use->gpus += gpus;
        use->gpu_starts += (Integral)gpus * running->start;
    }
}

static uint32_t rank_with(const Ledger *ledger, uint32_t account, Time now, double decay) {
    const Use *use = &ledger->uses[account];
    const Fairshare *factors = ledger->factors;
    const double sum =
        factors->cpu_time_factor * cpu_hours(ledger, use, now) * decay +
        factors->run_time_factor * hours((Integral)use->jobs * now - use->starts) +
        factors->run_job_factor * (1 + (double)use->cpu / MILLI) +
        factors->gpu_run_time_factor * hours((Integral)use->gpus * now - use->gpu_starts) / GPU_WHOLE;
    const double shares = ledger->model->accounts[account].shares;
    const float rank = shares > 0 ? (float)MIN(MAX(sum, LEAST_USE) / shares, FLT_MAX) : INFINITY;
    uint32_t bits = 0;
    memcpy(&bits, &rank, sizeof bits);
    return bits;
}

uint32_t ledger_rank(const Ledger *ledger, uint32_t account, Time now) {
    return rank_with(ledger, account, now, 1);
}

uint32_t ledger_floor(const Ledger *ledger, uint32_t account, Time now) {
    return rank_with(ledger, account, now, ledger->floor_decay);
}
