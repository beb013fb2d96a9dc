#ifndef HOODLET_ERROR_H
#define HOODLET_ERROR_H

#define HL_PUBLIC __attribute__((visibility("default")))
#define HL_MUST_USE __attribute__((warn_unused_result))

/* What to branch on. The numbers never change; more may be added. */
typedef enum hl_status {
    HL_OK = 0,
    HL_BAD_OPTION = 1,       /* Wrong usage, or settings that conflict with each other or with the table. */
    HL_BAD_INPUT = 2,        /* A message, file or statement that cannot be used as it is. */
    HL_NOT_FOUND = 3,        /* No such table, file, topic or instant. */
    HL_EXISTS = 4,           /* The name is in use. */
    HL_IO = 5,               /* Storage or the operating system refused. */
    HL_CORRUPT = 6,          /* Stored bytes are not what the format promises. */
    HL_UNSUPPORTED = 7,      /* A feature that Hoodlet cannot keep right. */
    HL_UNREACHABLE = 8,      /* A service did not answer; a later try may work. */
    HL_CONFLICT = 9,         /* Another writer holds or has changed the table. */
    HL_OUTCOME_UNKNOWN = 10, /* A write may or may not have landed; reopen the table to see. */
    HL_CANCELLED = 11,
} hl_status;

/* Provided by the caller, and filled whenever a function returns anything but HL_OK. */
typedef struct hl_error {
    hl_status status;
    char message[2044]; /* What failed, on which object, and why. */
} hl_error;

#endif
