package dev.kernlift.fuzz.generate;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The members of the kernel class so far, and the expressions that they make possible. */
final class World {
    final Dice dice;
    final List<Producer> producers = new ArrayList<>();
    /** The reference types. */
    final List<Type> types = new ArrayList<>();
    final List<Code> members = new ArrayList<>();
    /** Statements that give each field its value, before every launch. */
    final List<Code> setUp = new ArrayList<>();
    /** Statements that follow those in the second round. */
    final List<Code> changes = new ArrayList<>();
    /** Whether the second round may change classes, nullness and aliasing, which costs another build. */
    final boolean reshapes;
    private final Set<Feature> features;

    World(Dice dice, Set<Feature> features) {
        this.dice = dice;
        this.features = features;
        reshapes = dice.percent(25);
    }

    boolean has(Feature feature) {
        return features.contains(feature);
    }

    Producer offer(Type type, String template, Type... operands) {
        return offer(Producer.Group.PROGRAM, type, template, List.of(operands));
    }

    Producer offer(Producer.Group group, Type type, String template, List<Type> operands) {
        return offer(new Producer(type, group, operands, (scope, values) -> Code.of(template, values)));
    }

    Producer offer(Producer producer) {
        producers.add(producer);
        return producer;
    }

    /** Lets later code use a type, which must have a source by now. */
    Type publish(Type type) {
        type.level = producers.size();
        types.add(type);
        offer(type, "(# ? # : #)", Type.BOOLEAN, type, type);
        offer(type, "(# ? (" + type + ") null : #)", Type.BOOLEAN, type).risky(true);
        offer(Type.BOOLEAN, "(# == null)", type);
        return type;
    }

    /** A type that passes the test: a reference type at the given chance, if there is one, or else a primitive. */
    Type anyType(int percentOfReferences, Predicate<Type> test) {
        List<Type> references = types.stream().filter(test).toList();
        return dice.pick(!references.isEmpty() && dice.percent(percentOfReferences) ? references : Type.USUAL);
    }

    Code declare(Code member) {
        members.add(member.optional(Code.Role.DECLARATION));
        return member;
    }

    /** Declares a field of the kernel that is set before every launch. */
    Code field(Object type, String name, Object value) {
        Code declaration = declare(Code.of("## #;", dice.oneOf("", "private ", "public "), type, name));
        setUp.add(Code.of("# = #;", name, value).belongingTo(declaration));
        return declaration;
    }

    void change(Code declaration, Code statement) {
        changes.add(statement.optional(Code.Role.PART).belongingTo(declaration));
    }

    /** A seed for {@code Data} that differs between the rounds. */
    String seed() {
        return dice.below(10_000) + " + round";
    }
}
