#include "progress.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, LINE_SIZE = 64 };

static bool visible;
static char drawn[LINE_SIZE];

void progress_enable(void)
{
    visible = isatty(STDERR_FILENO);
}

bool progress_is_visible(void)
{
    return visible;
}

/* A line that wraps cannot be redrawn with a carriage return. */
static int room(void)
{
    struct winsize window;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    return known ? window.ws_col - 1 : LINE_SIZE;
}

void progress_show(const char *phase, long long done, long long total)
{
    if (!visible || !phase)
        return;
    char line[LINE_SIZE];
    if (total > 0) {
        double share = done < total ? (double)done / (double)total : 1;
        char bar[BAR_WIDTH + 1] = {0};
        for (int i = 0; i < BAR_WIDTH; i++)
            bar[i] = i < (int)(share * BAR_WIDTH) ? '#' : '-';
        snprintf(line, sizeof line, "%-9.9s %3d%% [%s]", phase, (int)(share * 100), bar);
    } else {
        snprintf(line, sizeof line, "%-9.9s %lld", phase, done);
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
