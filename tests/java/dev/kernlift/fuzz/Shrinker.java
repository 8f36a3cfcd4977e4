package dev.kernlift.fuzz;

import dev.kernlift.fuzz.generate.Code;
import dev.kernlift.fuzz.generate.Code.Role;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Makes a failing kernel as small as it can in the time given: delta debugging, level by level through its tree. */
final class Shrinker {
    private final Code root;
    private final Predicate<String> compiles;
    private final Predicate<String> fails;
    private final Instant deadline;

    /** Both tests take the source. {@code fails} is the slow one, and is false for a source that does not compile. */
    Shrinker(Code root, Predicate<String> compiles, Predicate<String> fails, Duration time) {
        this.root = root;
        this.compiles = compiles;
        this.fails = fails;
        deadline = Instant.now().plus(time);
    }

    /** Changes the tree, and gives its source, which still fails. */
    String shrink() {
        for (String before = ""; !before.equals(root.toString()) && hasTime();) {
            before = root.toString();
            bisect(find(root, Role.PART));
            removeUnusedDeclarations();
            for (List<Code> level = find(root, Role.DETAIL); !level.isEmpty() && hasTime(); level = below(level)) {
                bisect(level);
            }
            removeUnusedDeclarations();
        }
        return root.toString();
    }

    /** Simplifies all the nodes at once if it can, and otherwise each half. */
    private void bisect(List<Code> nodes) {
        if (nodes.isEmpty() || !hasTime()) {
            return;
        }
        if (nodes.size() == 1) {
            for (Code alternative : nodes.get(0).alternatives()) {
                nodes.get(0).replaceWith(alternative);
                if (keepIf(fails, nodes)) {
                    return;
                }
            }
            return;
        }
        nodes.forEach(node -> node.replaceWith(node.alternatives().get(0)));
        if (!keepIf(fails, nodes)) {
            // Later code uses earlier code, so it must go first.
            bisect(nodes.subList(nodes.size() / 2, nodes.size()));
            bisect(nodes.subList(0, nodes.size() / 2));
        }
    }

    /** The compiler says which can go, so that usually one run confirms them all. It may run past the deadline. */
    private void removeUnusedDeclarations() {
        List<Code> removed = new ArrayList<>();
        List<Code> declarations = new ArrayList<>(find(root, Role.DECLARATION));
        for (int i = 0; i < declarations.size(); i++) {
            declarations.addAll(find(declarations.get(i), Role.DECLARATION));
        }
        for (int before = -1; before < removed.size();) {
            before = removed.size();
            for (int i = declarations.size() - 1; i >= 0; i--) {
                Code declaration = declarations.get(i);
                declaration.replaceWith(declaration.alternatives().get(0));
                if (keepIf(compiles, List.of(declaration))) {
                    removed.add(0, declarations.remove(i));
                }
            }
        }
        if (!removed.isEmpty() && !keepIf(fails, removed)) {
            bisect(removed);
        }
    }

    private boolean keepIf(Predicate<String> test, List<Code> replaced) {
        boolean keep = test.test(root.toString());
        if (!keep) {
            replaced.forEach(node -> node.replaceWith(null));
        }
        return keep;
    }

    private static List<Code> below(List<Code> level) {
        return level.stream().flatMap(node -> find(node, Role.DETAIL).stream()).toList();
    }

    /** The outermost nodes of a role that lie below the given one. */
    private static List<Code> find(Code above, Role role) {
        List<Code> found = new ArrayList<>();
        for (Code child : above.children()) {
            found.addAll(child.role() == role ? List.of(child) : find(child, role));
        }
        return found;
    }

    private boolean hasTime() {
        return Instant.now().isBefore(deadline);
    }
}
