#include "cli/progress.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, LINE_SIZE = 64 };

static bool is_possible, is_enabled, is_interjecting;
static char drawn[LINE_SIZE];

void progress_allow(void)
{
    is_possible = isatty(STDERR_FILENO);
}

bool progress_is_possible(void)
{
    return is_possible;
}

void progress_enable(void)
{
    is_enabled = true;
}

/* A line that wraps cannot be redrawn with a carriage return. */
static int room(void)
{
    struct winsize window;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    return known ? window.ws_col - 1 : LINE_SIZE;
}

static void draw(const char *phase, long long done, long long total)
{
    if (!is_possible || !phase)
        return;
    char line[LINE_SIZE];
    if (total > 0) {
        double share = done < total ? (double)done / (double)total : 1;
        char bar[BAR_WIDTH + 1] = {0};
        for (int i = 0; i < BAR_WIDTH; i++)
            bar[i] = i < (int)(share * BAR_WIDTH) ? '#' : '-';
        snprintf(line, sizeof line, "%-11.11s %3d%% [%s]", phase, (int)(share * 100), bar);
    } else {
        snprintf(line, sizeof line, "%-11.11s %lld", phase, done);
    }
    int width = room();
    if (width < LINE_SIZE)
        line[width] = '\0';
    if (strcmp(line, drawn) != 0)
        fprintf(stderr, "\r%-*s", (int)strlen(drawn), line);
    memcpy(drawn, line, sizeof line);
}

void progress_wipe(void)
{
    if (drawn[0])
        fprintf(stderr, "\r%*s\r", (int)strlen(drawn), "");
    drawn[0] = '\0';
}

void progress_show(const char *phase, long long done, long long total)
{
    if (is_enabled)
        draw(phase, done, total);
}

void progress_interject(const char *phase, long long done, long long total)
{
    is_interjecting = true;
    draw(phase, done, total);
}

void progress_end_interjection(void)
{
    if (is_interjecting)
        progress_wipe();
    is_interjecting = false;
}
