/* read_otf2 time|process ANCHOR: reads every event of an OTF2 trace in that order, and prints how
 * many there were. It registers no callback for them, so this is libotf2 at its fastest. */
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LOCATIONS 1024

static OTF2_LocationRef locations[MAX_LOCATIONS];
static size_t location_count;

static void require(int truth, const char *what)
{
    if (truth)
        return;
    fprintf(stderr, "read_otf2: cannot %s\n", what);
    exit(2);
}

static OTF2_CallbackCode note_location(void *argument, OTF2_LocationRef location,
                                       OTF2_StringRef name, OTF2_LocationType type, uint64_t events,
                                       OTF2_LocationGroupRef group)
{
    (void)argument, (void)name, (void)type, (void)events, (void)group;
    require(location_count < MAX_LOCATIONS, "hold that many locations");
    locations[location_count++] = location;
    return OTF2_CALLBACK_SUCCESS;
}

static uint64_t read_by_time(OTF2_Reader *reader)
{
    uint64_t count;
    for (size_t i = 0; i < location_count; i++)
        require(OTF2_Reader_GetEvtReader(reader, locations[i]) != NULL, "open a location");
    OTF2_GlobalEvtReader *events = OTF2_Reader_GetGlobalEvtReader(reader);
    require(events && !OTF2_Reader_ReadAllGlobalEvents(reader, events, &count), "read events");
    return count;
}

static uint64_t read_by_process(OTF2_Reader *reader)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < location_count; i++) {
        uint64_t count;
        OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, locations[i]);
        require(events && !OTF2_Reader_ReadAllLocalEvents(reader, events, &count), "read events");
        OTF2_Reader_CloseEvtReader(reader, events);
        sum += count;
    }
    return sum;
}

int main(int argc, char **argv)
{
    OTF2_Reader *reader = argc == 3 ? OTF2_Reader_Open(argv[2]) : NULL;
    require(reader && !OTF2_Reader_SetSerialCollectiveCallbacks(reader), "open the trace");
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, note_location);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, NULL);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count;
    require(!OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count), "read definitions");

    for (size_t i = 0; i < location_count; i++)
        OTF2_Reader_SelectLocation(reader, locations[i]);
    require(!OTF2_Reader_OpenEvtFiles(reader), "open the events");
    printf("%" PRIu64 "\n",
           strcmp(argv[1], "time") ? read_by_process(reader) : read_by_time(reader));
    return OTF2_Reader_Close(reader) != OTF2_SUCCESS;
}
