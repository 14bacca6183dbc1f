/* A scene played again and again, with a mishap at each point in turn. Each trial is a process of
 * its own, and is compared with one in which nothing went wrong. */
#ifndef TORTURE_TRIAL_H
#define TORTURE_TRIAL_H

#include "torture/rig/scenes.h"

typedef struct {
    const char *name;
    void (*start)(long nth); /* Strikes at the `nth` chance from now, or for 0 only counts. */
    long (*stop)(void);      /* Gives the number of chances. */
    const char *error;       /* Part of the event that reports it. */
    int short_trials;        /* For each scene and backend, unless the run is long. */
    enum {
        FAILS_CLEANLY, /* An error means that nothing changed, unless it says otherwise. */
        MAY_FAIL_LATE, /* The change may have been made all the same. */
        KILLS,
    } effect;
} mishap;

/* Fails the test unless every trial ends as it should. `traits` are added to the scene's own. */
void trials_run(int scene_number, unsigned traits, const mishap *mishaps, size_t count);

#endif
