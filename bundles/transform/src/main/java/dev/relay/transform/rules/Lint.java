package dev.relay.transform.rules;

import dev.relay.api.event.EventKind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Finds rules that are valid, but probably not what was meant. */
final class Lint {
    private static final Pattern NUMBER_AGAINST_TEXT =
            Pattern.compile("(?:^|[\\s(&|!])\\d+\\s*(?:==|!=|=~|~~)\\s*[\"']");

    private Lint() {}

    /** Takes one file's rules in the order in which they run. */
    static List<String> of(List<Rule> rules, List<String> centers) {
        List<String> warnings = new ArrayList<>();
        Rule takesAll = null;
        for (Rule rule : rules.stream().filter(each -> !each.isOff()).toList()) {
            String condition = rule.written().getOrDefault("Expression", "");
            String warning = null;
            if (takesAll != null) {
                warning =
                        "it can never run, since \"" + takesAll.name() + "\" before it takes everything and has BREAK";
            } else if (NUMBER_AGAINST_TEXT.matcher(condition).find() && !condition.matches(".*[-+*/%] *\\d.*")) {
                warning = "it compares a number with text; a field whose name is digits needs backticks";
            } else if (centers.contains(condition) && "".equals(rule.written().get("RouteList"))) {
                warning = "its condition is a Center's name, so a field is missing before it; a rule is "
                        + rule.kind().header();
            } else if (rule.types().keySet().stream().anyMatch(type -> type.length() > 1 && type.contains("*"))) {
                warning = "in ObjectTypes * stands only alone; to match a pattern, test T in the condition";
            }
            if (warning != null) {
                warnings.add(rule.place() + ": " + warning);
            }
            if (takesAll == null
                    && rule.breaksOnTrue()
                    && condition.matches("(true)?")
                    && rule.written().getOrDefault("ParamTypes", "").isEmpty()
                    && rule.takes(EventKind.UPSERT, "")
                    && rule.takes(EventKind.DELETE, "")) {
                takesAll = rule;
            }
        }
        return warnings;
    }
}
