/* Whether the readers of a parallel run find the same in the binaries. */
#ifndef RT_AGREEMENT_H
#define RT_AGREEMENT_H

#include "reader/sites/resolver.h"

#include <ringtrace/matching.h>

/* As ringtrace_sites_agree. The caller does not hold the lock. */
enum ringtrace_status rt_resolver_agree(struct rt_resolver *resolver, struct ringtrace_share *share,
                                        struct ringtrace_error *error);

#endif
