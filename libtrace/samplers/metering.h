/* Energy and links, in the process that reads its node's sensors. */
#ifndef RT_SAMPLERS_METERING_H
#define RT_SAMPLERS_METERING_H

#include "place.h"
#include "sensors/gpus.h"

/* On the sampler thread. A `thorough` tick reads the minor counters too. */
void rt_metering_start(void);
void rt_metering_add_gpus(const struct rt_gpus *gpus);
void rt_metering_tick(bool thorough);
void rt_metering_stop(void);

/* On any thread, just after the place has changed. Reads the quick meters, unless boundaries have
 * used up their share of the time. */
void rt_metering_boundary(enum rt_move move);

/* With the ledger's lock: leaves a successor the readings at which the ledger now ends. */
void rt_metering_bequeath(void);

#endif
