/** Reads and edits the files of transforms, dictionaries and routes. */
@NullMarked
package dev.relay.transform.rules;

import org.jspecify.annotations.NullMarked;
