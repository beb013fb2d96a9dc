#ifndef HL_BASE_INSTALLED_H
#define HL_BASE_INSTALLED_H

/* Files that our libraries would seek in the folder that they were built in, which a package leaves behind. */

/* The file of trusted certificate authorities: SSL_CERT_FILE, else the system's, else the one that a package ships.
 * NULL leaves it to the library. Borrowed. */
const char *hl_trusted_authorities(void);

/* Shows Cyrus SASL, through which Kafka speaks Kerberos, the plug-ins beside it. Call it before the first client. */
void hl_find_sasl_plugins(void);

#endif
