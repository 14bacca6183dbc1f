/* The files of web/, which the build puts into the program. */
#ifndef SRV_PAGE_FILES_H
#define SRV_PAGE_FILES_H

typedef struct {
    const char *name, *text;
} page_file;

extern const page_file page_files[]; /* Ends in zeros. */
extern const char page_files_version[];

#endif
