/* The calls that change files, wrapped by the linker, which reaches mempin and its SQLite. */
#ifndef TORTURE_DISK_H
#define TORTURE_DISK_H

/* Each starts counting those calls, and failures at the `nth`, or never for 0. */

/* From there on no file can be made or take another block. */
void disk_fill(long nth);

/* Nor can one be overwritten or synced, as where the file system copies on write. */
void disk_fill_utterly(long nth);

/* The process gets SIGKILL, after the part of a write that lies in its first block. */
void disk_kill(long nth);

/* Makes room again, and gives the count. */
long disk_relieve(void);

#endif
