/** The file feed handler. It knows a file by its content and not by its name, and so follows it across rotation. */
@NullMarked
package dev.relay.connector.file;

import org.jspecify.annotations.NullMarked;
