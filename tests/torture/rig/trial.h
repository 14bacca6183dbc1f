/* A scene played again and again, with a mishap at each point in turn. Each trial is a process of
 * its own, and is compared with one in which nothing went wrong. */
#ifndef TORTURE_TRIAL_H
#define TORTURE_TRIAL_H

#include "torture/rig/scenes.h"

typedef struct {
    const char *name;
    void (*start)(long nth); /* Strikes at the `nth` chance from now, or for 0 only counts. */
    long (*stop)(void);      /* Gives the number of chances. */
    const char *error;       /* How the event that reports it starts. */
    int short_trials;        /* For each scene and backend, unless the run is long. */
} mishap;

/* Fails the test unless every trial ends as it should. */
void trials_run(const scene *which, const mishap *mishaps, size_t count);

#endif
