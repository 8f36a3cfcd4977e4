package dev.kernlift.fuzz.generate;

import static dev.kernlift.fuzz.generate.Type.INT;
import static dev.kernlift.fuzz.generate.Type.VOID;

import dev.kernlift.fuzz.generate.Type.Need;
import java.util.ArrayList;
import java.util.List;

/** Declares the fields through which a kernel reaches the host's values. */
final class HostObjects {
    private final World world;
    private final Dice dice;

    HostObjects(World world) {
        this.world = world;
        dice = world.dice;
    }

    /** The scope of {@code prepare}. */
    static Scope scope(World world) {
        Scope scope = new Scope(world, Need.KERNEL, 0);
        scope.add("round", INT, Scope.Access.CAPTURABLE);
        return scope;
    }

    /** An input with an element for each work item, and a scalar that differs between the rounds. */
    void addInputs(Type type) {
        String input = dice.name("input");
        world.field(type + "[]", input, Containers.data(type, world.seed(), "ITEMS"));
        world.offer(type, input + "[id]").needing(Need.ITEM).asSource();
        String scalar = dice.name("scalar");
        boolean isStatic = dice.percent(30);
        world.field((isStatic ? "static " : "") + type, scalar, Containers.data(type, world.seed(), "1") + "[0]");
        world.offer(type, scalar).needing(isStatic ? Need.NOTHING : Need.KERNEL).asSource();
    }

    /** A second result, which may have two names and may be static. */
    void addOutput() {
        Type type = dice.pick(Type.USUAL);
        String name = dice.name("output");
        String alias = dice.name("alias");
        String fresh = Containers.data(type, world.seed(), "4 * ITEMS");
        world.field(dice.oneOf("", "", "static ") + type + "[]", name, fresh);
        world.field(type + "[]", alias, world.reshapes ? "round == 0 ? " + name + " : "
                + fresh : dice.oneOf(name, fresh));
        for (String array : List.of(name, alias)) {
            world.offer(VOID, array + "[4 * id + (# & 3)] = #", INT, type).needing(Need.ITEM);
            world.offer(type, array + "[4 * id + (# & 3)]", INT).needing(Need.ITEM);
        }
    }

    /** A scalar field that the kernel stores to, and that is therefore each work item's own. */
    void addOwnField() {
        Type type = dice.pick(Type.USUAL);
        String name = dice.name("own");
        world.field(type, name, Literals.of(type, dice));
        world.offer(type, name).needing(Need.KERNEL).asSource();
        world.offer(VOID, name + " = #", type).needing(Need.KERNEL);
        world.offer(type, "(" + name + (type == Type.BOOLEAN ? " ^= #)" : " += #)"), type).needing(Need.KERNEL);
    }

    /** A field, a constant or an array of some type that work items can share. */
    void addObject() {
        Type type = world.anyType(100, each -> each.hostValue != null);
        String name = dice.name("host");
        if (type.isPrimitive() || type.need == Need.NOTHING && dice.percent(25)) {
            Code value = type.hostValue.apply(new Scope(world, Need.NOTHING, 0));
            world.declare(Code.of("static final # # = #;", type, name, value));
            world.offer(type, name).asSource();
        } else if (type.element == null && dice.percent(50)) {
            addArray(type, name);
        } else {
            Code declaration = world.field(type, name, value(type));
            if (world.reshapes) {
                world.change(declaration, Code.of("# = #;", name, value(type)));
            }
            world.offer(type, name).needing(Need.KERNEL).asSource();
        }
    }

    private void addArray(Type element, String name) {
        Type array = Containers.arrayOf(element);
        array.need = Need.KERNEL;
        List<Object> values = new ArrayList<>();
        for (int count = dice.between(4, 5); count > 0; count--) {
            values.add(value(element));
        }
        Code declaration = world.field(array, name, Code.of("new #[] {#}", element.rawName(), Code.join(", ", values)));
        if (dice.percent(40)) {
            world.setUp.add(Code.of("#[2] = #[0];", name, name).optional(Code.Role.PART).belongingTo(declaration));
        }
        world.change(declaration, Code.of("Collections.rotate(Arrays.asList(#), 1);", name));
        if (world.reshapes) {
            world.change(declaration, Code.of("#[1] = #;", name, value(element)));
        }
        world.offer(array, name).needing(Need.KERNEL).asSource();
        new Containers(world).publishArray(array);
    }

    /** A linked list, open or closed, whose values are private fields of a superclass. */
    void addChain() {
        Type link = new Type(dice.name("Link"));
        Type value = dice.pick(Type.USUAL);
        String head = dice.name("head");
        world.declare(Code.of("""
                static class Base# {
                private # value;
                # value() { return value; }
                }""", link, value, value));
        world.declare(Code.of("""
                static final class # extends Base# {
                # next;
                #(# value, # next) { ((Base#) this).value = value; this.next = next; }
                # walk(int steps) { # at = this; while (steps-- > 0 && at.next != null) at = at.next; return at; }
                }""", link, link, link, link, value, link, link, link, link));
        String chain = "null";
        for (int count = dice.between(2, 6); count > 0; count--) {
            chain = "new " + link + "(" + Containers.data(value, world.seed(), "1") + "[0], " + chain + ")";
        }
        Code declaration = world.field(link, head, chain);
        Code close = Code.of("#.walk(9).next = #;", head, dice.oneOf(head, head + ".next"));
        if (world.reshapes) {
            world.change(declaration, close);
        } else if (dice.percent(30)) {
            world.setUp.add(close.optional(Code.Role.PART).belongingTo(declaration));
        }
        link.need = Need.KERNEL;
        link.digest = value.digestOf("%1$s.value()");
        world.offer(link, head).needing(Need.KERNEL).asSource();
        world.publish(link);
        world.offer(link, "#.walk(# & 7)", link, INT).costing(4);
        world.offer(link, "#.next", link).risky(true);
        world.offer(value, "#.value()", link);
        world.offer(Type.BOOLEAN, "(# == #)", link, link);
    }

    private Object value(Type type) {
        return world.has(Feature.FAULTS) && dice.percent(4) ? "null" : type.hostValue.apply(scope(world));
    }
}
