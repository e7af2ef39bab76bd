/**
 * Keeps the framework's bundles in step with {@code plugins/}. A newer version is installed beside the older, outside any
 * feature, so that there is something to go back to and no feature's installation can undo it.
 */
@NullMarked
package dev.relay.deploy;

import org.jspecify.annotations.NullMarked;
