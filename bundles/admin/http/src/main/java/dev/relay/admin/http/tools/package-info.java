/** The tools: each a name, a schema and a call to the administration service. */
@NullMarked
package dev.relay.admin.http.tools;

import org.jspecify.annotations.NullMarked;
