package dev.relay.transform.rules;

import dev.relay.transform.expression.ExpressionParser;
import dev.relay.transform.expression.Fields;
import dev.relay.transform.expression.Functions;
import dev.relay.transform.expression.Node;
import dev.relay.transform.expression.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A dictionary, compiled for one transform.
 *
 * @param withheld the source fields that do not pass through: those that are assigned, and those that are only renamed
 */
public record Mapping(
        List<Target> targets, @Nullable Node id, @Nullable Node expiry, boolean passThrough, Set<String> withheld)
        implements Rule.Action {
    static final Mapping UNCHANGED = new Mapping(List.of(), null, null, true, Set.of());

    /** One output field.
     *
     * @param copyOf the source field that it is, unchanged; null if it is computed or converted
     */
    public record Target(String name, Node value, @Nullable String copyOf) {}

    static Mapping of(Dictionary dictionary, boolean passThrough, Fields fields, Functions functions) {
        List<Target> targets = new ArrayList<>();
        Map<String, Node> reserved = new HashMap<>();
        Set<String> withheld = new HashSet<>();
        Set<String> computedWith = new HashSet<>();
        for (Dictionary.Assignment assignment : dictionary.assignments().values()) {
            ExpressionParser.Expression value = ExpressionParser.parse(assignment.expression(), fields, functions);
            Token target = assignment.target();
            if (target.isReserved()) {
                reserved.put(target.text(), value.node());
            } else {
                String copyOf = value.fields().stream()
                        .filter(field ->
                                value.isField() && !dictionary.declarations().containsKey(field))
                        .findFirst()
                        .orElse(null);
                targets.add(new Target(target.text(), value.node(), copyOf));
                withheld.addAll(value.isField() ? value.fields() : Set.of());
            }
            if (!value.isField()) {
                computedWith.addAll(value.fields());
            }
        }
        withheld.removeAll(computedWith);
        targets.forEach(target -> withheld.add(target.name()));
        return new Mapping(targets, reserved.get("I"), reserved.get("E"), passThrough, withheld);
    }
}
