package dev.kernlift.internal.executor;

import dev.kernlift.internal.executor.ClassOutline.Member;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the fields of an object that one of its methods may assign. Calls are followed by name, through the object's
 * own classes and any other that names one of them.
 */
public final class FieldStores {
    private final Class<?> context;
    private final List<String> own = new ArrayList<>();
    private final Map<String, ClassOutline> outlines = new HashMap<>();
    private final Set<String> seen = new HashSet<>();
    private final Deque<Member> pending = new ArrayDeque<>();

    private FieldStores(Class<?> context) {
        this.context = context;
    }

    /**
     * Gives the fields' names, or null if a class file cannot be read.
     *
     * @param classes the object's class and then its superclasses, as far as they matter
     */
    public static Set<String> reachedFrom(String method, List<Class<?>> classes) {
        FieldStores search = new FieldStores(classes.get(0));
        for (Class<?> type : classes) {
            String name = type.getName().replace('.', '/');
            search.own.add(name);
            if (search.outline(name) == null) {
                return null;
            }
        }
        search.reachOwn(method);
        return search.stores();
    }

    private Set<String> stores() {
        List<Member> stores = new ArrayList<>();
        while (!pending.isEmpty()) {
            Member method = pending.pop();
            List<Member> calls = new ArrayList<>();
            outline(method.owner).scan(method.name, calls, stores);
            for (Member call : calls) {
                follow(call);
            }
        }
        Set<String> names = new HashSet<>();
        for (Member store : stores) {
            if (own.contains(store.owner)) {
                names.add(store.name);
            }
        }
        return names;
    }

    private void follow(Member call) {
        boolean constructs = "<init>".equals(call.name);
        if (!constructs) {
            // Whatever class it names, the call may be a virtual one on the object itself.
            reachOwn(call.name);
        }
        if (own.contains(call.owner) || call.owner.startsWith("java/")) {
            return;
        }
        ClassOutline other = outline(call.owner);
        if (other != null && other.mentionsAny(own)) {
            for (String method : constructs ? other.methods() : List.of(call.name)) {
                reach(call.owner, method);
            }
        }
    }

    private void reachOwn(String method) {
        for (String owner : own) {
            reach(owner, method);
        }
    }

    private void reach(String owner, String method) {
        if (seen.add(owner + "." + method)) {
            pending.push(new Member(owner, method, null));
        }
    }

    private ClassOutline outline(String name) {
        if (!outlines.containsKey(name)) {
            outlines.put(name, ClassOutline.of(name, context));
        }
        return outlines.get(name);
    }
}
