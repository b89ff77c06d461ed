/* A program repeats a cycle of calls, of which some take a hundred times as long as others. Codes
 * that are a cycle apart are alike, so a group of those needs fewer planes and patches.
 *
 * With a stride s, each whole tile of 32 s codes is dealt out to s groups, as cards are to players.
 * The codes after the last whole tile stay where they are. */
#ifndef RT_STRIDE_H
#define RT_STRIDE_H

#include <stddef.h>
#include <stdint.h>

#define RT_LONGEST_STRIDE 32
#define RT_STRIDE_MARK 64 /* Added to a stride, which comes before its series' first width. */

/* 1 if dealing would gain little, or the events come fast enough for the program to feel it. */
unsigned rt_stride_choose(const uint16_t *codes, size_t count);

void rt_stride_deal(uint16_t *codes, size_t count, unsigned stride);
void rt_stride_collect(uint16_t *codes, size_t count, unsigned stride);

#endif
