#include "cli/signals.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static volatile sig_atomic_t pending;
static bool is_serving;

static void note(int number)
{
    pending = number;
}

/* A signal that the parent had ignored, as nohup does, stays so. */
static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler == SIG_IGN)
        return;
    action = (struct sigaction){.sa_handler = handler, .sa_flags = flags};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

/* A shell stops its loop or script only if the command died of the signal. */
static void die_of_pending(void)
{
    if (!pending || is_serving)
        return;
    handle(pending, SIG_DFL, 0);
    raise(pending);
}

void signals_init(void)
{
    atexit(die_of_pending);
    handle(SIGPIPE, note, 0);
    handle(SIGXFSZ, SIG_IGN, 0); /* The write then fails, and is reported like any other. */
}

void signals_defer(bool on)
{
    void (*handler)(int) = on ? note : SIG_DFL;
    handle(SIGINT, handler, (int)SA_RESETHAND);
    handle(SIGTERM, handler, (int)SA_RESETHAND);
    handle(SIGHUP, handler, (int)SA_RESETHAND);
}

void signals_serve(void)
{
    is_serving = true;
    handle(SIGPIPE, SIG_IGN, 0);
    signals_defer(true);
}

static void exit_zero(int number)
{
    (void)number;
    _exit(0);
}

void signals_exit_zero_within(unsigned seconds)
{
    static const int numbers[] = {SIGALRM, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    sigset_t ours;
    sigemptyset(&ours);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        sigaddset(&ours, numbers[i]);
        signal(numbers[i], exit_zero);
    }
    sigprocmask(SIG_UNBLOCK, &ours, NULL);
    signal(SIGPIPE, SIG_IGN);
    alarm(seconds);
}

int signals_pending(void)
{
    return pending;
}
