package dev.kernlift.fuzz.generate;

import static dev.kernlift.fuzz.generate.Type.BOOLEAN;
import static dev.kernlift.fuzz.generate.Type.INT;

import dev.kernlift.fuzz.generate.Scope.Access;
import dev.kernlift.fuzz.generate.Scope.Variable;
import dev.kernlift.fuzz.generate.Type.Need;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Declares the classes nested in a kernel. */
final class Classes {
    private final World world;
    private final Dice dice;

    Classes(World world) {
        this.world = world;
        dice = world.dice;
    }

    void addRecord() {
        Type type = new Type(dice.name("Rec"));
        List<Variable> components = fields(30, Access.READ_ONLY);
        describeRecord(type, components);
        world.offer(BOOLEAN, "(# == #)", type, type);
        if (components.stream().allMatch(component -> component.type().isPrimitive())) {
            world.offer(BOOLEAN, "#.equals(#)", type, type).costing(5);
        }
        List<Variable> context = with(components, new Variable("this", type, Access.CAPTURABLE));
        Signature method = new Signature(world, dice.name("m"), Need.NOTHING, 0);
        world.declare(Code.of("record #(#) {\n#\n}", type, parameters(components),
                member(method.define("", Need.NOTHING, context))));
        method.offer(type);
    }

    void addInterface() {
        Type face = new Type(dice.name("Face"));
        Signature method = new Signature(world, dice.name("m"), Need.NOTHING, 0);
        Signature byDefault = new Signature(world, dice.name("m"), Need.NOTHING, 0);
        String ownCall = method.name + method.parameters.stream()
                .map(type -> type.isPrimitive() ? Literals.of(type, dice) : "null")
                .collect(Collectors.joining(", ", "(", ")"));
        boolean callsOwn = method.parameters.stream().allMatch(Type::isPrimitive);
        world.declare(Code.of("interface # {\n#;\n#\n}", face, method.header(), member(byDefault.define("default ",
                Need.NOTHING, callsOwn ? List.of(new Variable(ownCall, method.result,
                Access.READ_ONLY)) : List.of()))));
        // Every body is written before any implementation can be used, so that none reaches its own interface.
        List<Type> implementations = new ArrayList<>();
        List<List<Variable>> components = new ArrayList<>();
        for (int count = dice.between(1, 3); count > 0; count--) {
            Type type = new Type(dice.name("Impl"));
            List<Variable> own = fields(20, Access.READ_ONLY);
            world.declare(Code.of("record #(#) implements # {\n#\n#\n}", type, parameters(own), face,
                    method.define("public ", Need.NOTHING, own),
                    dice.percent(30) ? member(byDefault.define("public ", Need.NOTHING, own)) : ""));
            implementations.add(type);
            components.add(own);
        }
        for (int i = 0; i < implementations.size(); i++) {
            describeRecord(implementations.get(i), components.get(i));
        }
        face.hostValue = scope -> dice.pick(implementations).hostValue.apply(scope);
        face.digest = "(%1$s instanceof " + implementations.get(0) + " ? 2 : 3)";
        implementations.forEach(type -> type.parent = face);
        world.publish(face);
        implementations.forEach(type -> offerCasts(face, type));
        method.offer(face);
        method.offer(face);
        byDefault.offer(face);
    }

    void addEnum() {
        Type type = new Type(dice.name("Mode"));
        Type weight = dice.pick(Type.USUAL);
        Signature method = new Signature(world, dice.name("m"), Need.NOTHING, 0);
        List<Variable> context = List.of(new Variable("this.weight", weight, Access.READ_ONLY),
                new Variable("ordinal()", INT, Access.READ_ONLY));
        type.labels = List.of("A", "B", "C", "D", "E").subList(0, dice.between(2, 5));
        List<Code> constants = new ArrayList<>();
        for (String label : type.labels) {
            Object body = dice.percent(20) ? Code.of(" {\n#\n}", method.define("", Need.NOTHING, context)) : "";
            constants.add(Code.of("#(#)#", label, Literals.of(weight, dice), body));
        }
        world.declare(Code.of("enum # {\n#;\nstatic final #[] ALL = values();\nfinal # weight;\n"
                + "#(# weight) { this.weight = weight; }\n#\n}", type, Code.join(",\n", constants), type, weight, type,
                weight, member(method.define("", Need.NOTHING, context))));
        type.labels.forEach(label -> world.offer(type, type + "." + label).asSource());
        world.offer(type, type + dice.oneOf(".ALL", ".values()") + "[(# & 255) % " + type.labels.size() + "]", INT)
                .asSource();
        type.hostValue = scope -> Code.of("#.#", type, dice.pick(type.labels));
        type.digest = "%s.ordinal()";
        world.publish(type);
        world.offer(INT, "#.ordinal()", type);
        world.offer(weight, "#.weight", type);
        world.offer(BOOLEAN, "(# == #)", type, type);
        method.offer(type);
    }

    /** A class with private mutable fields and a subclass. Each work item also has one of its own on the host. */
    void addHelper() {
        Type base = new Type(dice.name("Helper"));
        Type derived = new Type(dice.name("Sub"));
        List<Variable> fields = fields(0, Access.ASSIGNABLE);
        Variable extra = new Variable("extra", dice.pick(Type.USUAL), Access.ASSIGNABLE);
        Signature method = new Signature(world, dice.name("m"), Need.NOTHING, 30);
        String declarations =
                each(fields, "\n", field -> dice.oneOf("", "private ") + field.type() + " " + field.name() + ";");
        String stores = each(fields, "\n", field -> "this." + field.name() + " = " + field.name() + ";");
        world.declare(Code.of("static class # {\n#\n#(#) {\n#\n}\nlong digest() { return #; }\n#\n}", base,
                declarations, base, parameters(fields), stores, digest(fields, ""),
                member(method.define("", Need.NOTHING, fields))));
        List<Variable> context = method.result == Type.VOID ? List.of(extra)
                : List.of(extra, new Variable(method.superCall(), method.result, Access.READ_ONLY));
        world.declare(Code.of("static final class # extends # {\n# extra;\n#(#) { super(#); }\n"
                + "long digest() { return super.digest() + #; }\n#\n}", derived, base, extra.type(), derived,
                parameters(fields), each(fields, ", ", Variable::name), extra.type().digestOf("extra"),
                member(method.define("", Need.NOTHING, context))));
        derived.parent = base;
        for (Type type : List.of(derived, base)) {
            type.mutable = true;
            type.digest = "%s.digest()";
            offerConstructor(type, fields);
            world.publish(type);
        }
        for (Variable field : fields) {
            world.offer(field.type(), "((" + base + ") #)." + field.name(), base);
            world.offer(Type.VOID, "((" + base + ") #)." + field.name() + " = #", base, field.type());
        }
        world.offer(BOOLEAN, "((Object) # == #)", base, base);
        offerCasts(base, derived);
        method.offer(base);
        method.offer(base);
        if (world.has(Feature.HOST_OBJECTS)) {
            addCells(base, derived, fields);
        }
    }

    private void addCells(Type base, Type derived, List<Variable> fields) {
        String cells = dice.name("cells");
        Scope host = HostObjects.scope(world);
        Code declaration = world.field(base + "[]", cells, "new " + base + "[ITEMS]");
        world.setUp.add(Code.of("Arrays.setAll(#, i -> i % 3 == # ? # : #);", cells, dice.below(5),
                construct(derived, fields, host), construct(base, fields, host)).belongingTo(declaration));
        world.offer(base, cells + "[id]").needing(Need.ITEM).asSource();
    }

    /** A class, generic or not, whose reference field a kernel may store to. */
    void addHolder() {
        Type content = world.anyType(100, type -> type.need == Need.NOTHING);
        String name = dice.name("Holder");
        boolean generic = !content.isPrimitive() && dice.percent(50);
        Object held = generic ? "T" : content;
        Type type = new Type(generic ? name + "<" + content + ">" : name);
        world.declare(Code.of("""
                static final class ## {
                # value;
                int stores;
                #(# value) { this.value = value; }
                # swap(# next) { # last = value; value = next; stores++; return last; }
                }""", name, generic ? "<T>" : "", held, name, held, held, held, held));
        type.mutable = true;
        type.digest = "%1$s.stores + " + content.digestOf("%1$s.value");
        world.offer(type, "new " + type + "(#)", content).asSource();
        world.publish(type);
        world.offer(content, "#.value", type);
        world.offer(content, "#.swap(#)", type, content);
        world.offer(Type.VOID, "#.value = #", type, content);
        world.offer(INT, "(#.stores++)", type);
    }

    /** A class that reaches the kernel through its outer instance. */
    void addInnerClass() {
        Type type = new Type(dice.name("Inner"));
        Type value = dice.pick(Type.USUAL);
        List<Variable> fields = List.of(new Variable("value", value, Access.READ_ONLY));
        Signature method = new Signature(world, dice.name("m"), Need.KERNEL, 0);
        world.declare(Code.of("final class # {\nfinal # value;\n#(# value) { this.value = value; }\n#\n}", type, value,
                type, value, member(method.define("", Need.KERNEL, fields))));
        type.need = Need.KERNEL;
        type.digest = digest(fields, "%1$s.");
        type.hostValue = scope -> construct(type, fields, scope);
        offerConstructor(type, fields).needing(Need.KERNEL);
        world.publish(type);
        method.offer(type);
    }

    private void describeRecord(Type type, List<Variable> components) {
        type.hostValue = scope -> construct(type, components, scope);
        type.digest = digest(components, "%1$s.");
        offerConstructor(type, components);
        world.publish(type);
        components.forEach(component -> world.offer(component.type(), "#." + component.name() + "()", type));
    }

    private void offerCasts(Type from, Type to) {
        world.offer(BOOLEAN, "((Object) # instanceof " + to + ")", from);
        world.offer(to, "((" + to + ") (" + from + ") #)", from).risky(true);
    }

    private Producer offerConstructor(Type type, List<Variable> fields) {
        String template = "new " + type + "(" + String.join(", ", Collections.nCopies(fields.size(), "#")) + ")";
        return world.offer(type, template, fields.stream().map(Variable::type).toArray(Type[]::new)).asSource();
    }

    private static Code construct(Type type, List<Variable> fields, Scope host) {
        List<Code> values = fields.stream().map(field -> field.type().hostValue.apply(host)).toList();
        return Code.of("new #(#)", type, Code.join(", ", values));
    }

    private List<Variable> fields(int percentOfReferences, Access access) {
        List<Variable> fields = new ArrayList<>();
        for (int count = dice.between(1, 3); count > 0; count--) {
            Type type = world.anyType(percentOfReferences, each -> each.hostValue != null && each.need == Need.NOTHING);
            fields.add(new Variable(dice.name("f"), type, access));
        }
        return fields;
    }

    private static Code member(Code method) {
        return method.optional(Code.Role.DECLARATION);
    }

    private static String digest(List<Variable> fields, String prefix) {
        return "(" + each(fields, " * 3L + ", field -> field.type().digestOf(prefix + field.name())) + ")";
    }

    private static String parameters(List<Variable> fields) {
        return each(fields, ", ", field -> field.type() + " " + field.name());
    }

    private static String each(List<Variable> fields, String separator, Function<Variable, String> text) {
        return fields.stream().map(text).collect(Collectors.joining(separator));
    }

    private static List<Variable> with(List<Variable> variables, Variable another) {
        List<Variable> all = new ArrayList<>(variables);
        all.add(another);
        return all;
    }
}
