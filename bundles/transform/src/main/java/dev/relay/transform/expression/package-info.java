/**
 * The expression language. An expression is compiled once into a tree of nodes that keep no state, and is evaluated
 * against an event in place: values pass through a scope's reusable registers, so numbers are never boxed and text stays
 * UTF-8.
 */
@NullMarked
package dev.relay.transform.expression;

import org.jspecify.annotations.NullMarked;
