/* CRC-32C, with the CPU's instruction where there is one. LZ4's own checksum is only reachable by
 * decompressing, and readers check far more blocks than they decode. */
#include "formats/block.h"

#include <pthread.h>
#include <string.h>

#define POLYNOMIAL UINT32_C(0x82f63b78)

static uint32_t table[256];

static void fill_table(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? POLYNOMIAL : 0);
        table[byte] = crc;
    }
}

#if defined(__x86_64__)
#define HAS_INSTRUCTION() __builtin_cpu_supports("sse4.2")
#define CRC_WORD(crc, word) __asm__("crc32q %1, %0" : "+r"(crc) : "r"(word))
#elif defined(__aarch64__)
#include <sys/auxv.h>
#define HAS_INSTRUCTION() (getauxval(AT_HWCAP) & HWCAP_CRC32)
#define CRC_WORD(crc, word) \
    __asm__(".arch_extension crc\ncrc32cx %w0, %w0, %x1" : "+r"(crc) : "r"(word))
#else
#define HAS_INSTRUCTION() false
#define CRC_WORD(crc, word) (void)(word)
#endif

uint32_t rt_checksum(const void *bytes, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);

    const uint8_t *at = bytes;
    uint64_t crc = UINT32_MAX;
    if (HAS_INSTRUCTION()) {
        for (uint64_t word; size >= sizeof word; size -= sizeof word, at += sizeof word) {
            memcpy(&word, at, sizeof word);
            CRC_WORD(crc, word);
        }
    }
    for (; size; size--)
        crc = crc >> 8 ^ table[(crc ^ *at++) & 0xff];
    return ~(uint32_t)crc;
}
