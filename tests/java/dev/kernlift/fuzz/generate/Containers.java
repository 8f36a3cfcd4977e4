package dev.kernlift.fuzz.generate;

import static dev.kernlift.fuzz.generate.Type.BOOLEAN;
import static dev.kernlift.fuzz.generate.Type.INDEX;
import static dev.kernlift.fuzz.generate.Type.INT;
import static dev.kernlift.fuzz.generate.Type.LONG;
import static dev.kernlift.fuzz.generate.Type.VOID;

import dev.kernlift.fuzz.generate.Type.Need;
import java.util.ArrayList;
import java.util.List;

/** Offers arrays, boxes, strings and atomics. An array has at least four elements unless it is meant to fault. */
final class Containers {
    private final World world;
    private final Dice dice;

    Containers(World world) {
        this.world = world;
        dice = world.dice;
    }

    /** Arrays of one primitive type: shared ones that are only read, and a work item's own. */
    void addPrimitiveArrays(Type element) {
        Type shared = arrayOf(element);
        List<String> fields = new ArrayList<>();
        shared.hostValue = scope -> !fields.isEmpty() && scope.reaches(Need.KERNEL) && dice.percent(30)
                ? Code.of(dice.pick(fields)) : Code.of(data(element, dice.below(1000), Integer.toString(length())));
        String constant = dice.name("TABLE");
        world.declare(Code.of("static final # # = #;", shared, constant, data(element, 1, "6")));
        world.offer(shared, constant).asSource();
        for (int count = dice.between(1, 2); count > 0; count--) {
            String name = dice.name("array");
            Object value = fields.isEmpty() ? data(element, world.seed(), length() + " + round")
                    : shared.hostValue.apply(HostObjects.scope(world));
            Code declaration = world.field(shared, name, value);
            if (world.reshapes && dice.percent(50)) {
                String other = world.has(Feature.FAULTS) && dice.percent(30) ? "null" : constant;
                world.change(declaration, Code.of("# = #;", name, other));
            }
            fields.add(name);
            world.offer(shared, name).needing(Need.KERNEL).asSource();
        }
        publishArray(shared);
        if (world.has(Feature.RAGGED_ARRAYS)) {
            addNestedArrays(shared);
        }
        if (world.has(Feature.LOCAL_ARRAYS)) {
            addOwnArrays(shared);
        }
    }

    private void addNestedArrays(Type row) {
        Type outer = row;
        for (int rank = 2; rank <= 3 && (rank == 2 || dice.percent(40)); rank++) {
            outer = arrayOf(outer);
            outer.need = Need.KERNEL;
            String name = dice.name("grid");
            String make = "(" + outer + ") Data.nested(" + outer + ".class, " + world.seed() + ", Data.Rows.";
            String[] kinds = {"REGULAR", "RAGGED", "SHARED", world.has(Feature.FAULTS) ? "HOLED" : "SHARED"};
            Code declaration = world.field(outer, name, make + dice.oneOf(kinds) + ")");
            if (world.reshapes) {
                world.change(declaration, Code.of("# = ##);", name, make, dice.oneOf(kinds)));
            }
            world.offer(outer, name).needing(Need.KERNEL).asSource();
            publishArray(outer);
        }
    }

    private void addOwnArrays(Type shared) {
        Type element = shared.element;
        Type own = arrayOf(element);
        own.parent = shared;
        own.mutable = true;
        world.offer(own, "(new " + element + "[" + dice.between(4, 7) + "])").asSource();
        world.offer(own, "(new " + own + " {#, #, #, #})", element, element, element, element).asSource();
        String size = dice.name("size");
        world.field(INT, size, dice.between(4, 6) + " + round");
        world.offer(own, "(new " + element + "[" + size + "])").needing(Need.KERNEL).asSource();
        if (world.has(Feature.RAGGED_ARRAYS)) {
            String rows = dice.name("rows");
            Code declaration = world.field(own + "[]", rows, "new " + element + "[ITEMS][]");
            world.setUp.add(Code.of("Arrays.setAll(#, i -> #);", rows, data(element, "i", dice.oneOf("5", "4 + i % 3")))
                    .belongingTo(declaration));
            world.offer(own, rows + "[id]").needing(Need.ITEM).asSource();
        }
        publishArray(own);
        offerStores(own);
        world.offer(VOID, "Arrays.fill(#, #)", own, element).costing(4);
        world.offer(VOID, "Arrays.fill(#, # / 2, 2 + # / 2, #)", own, INDEX, INDEX, element).costing(6);
        world.offer(VOID, "System.arraycopy(#, # / 2, #, # / 2, #)", shared, INDEX, own, INDEX, INDEX).costing(8);
        // A ragged row's length has no bound before the launch, so its copy is rightly refused.
        if (!world.has(Feature.RAGGED_ARRAYS)) {
            world.offer(own, "#.clone()", own).costing(6);
        }
        if (element != BOOLEAN) {
            world.offer(element, "(#[#] " + dice.oneOf("+", "-", "*") + "= #)", own, INDEX, element);
            world.offer(element, "(#[#]++)", own, INDEX);
        }
    }

    /** An array of objects that a kernel makes and fills. */
    void addObjectArray() {
        Type element = world.anyType(100, type -> type.element == null && type.need == Need.NOTHING);
        if (!element.isPrimitive()) {
            Type array = arrayOf(element);
            array.mutable = true;
            world.offer(array, "((" + array + ") new " + element.rawName() + "[] {#, #, #, #})",
                    element, element, element, element).costing(4).asSource();
            world.offer(array, "((" + array + ") new " + element.rawName() + "[4])").risky(true);
            publishArray(array);
            offerStores(array);
        }
    }

    void addBox(Type primitive, String name) {
        Type box = new Type(name);
        box.digest = primitive.digest;
        box.hostValue = scope -> Code.of("#.valueOf(#)", box, Literals.of(primitive, dice));
        world.offer(box, "((" + name + ") #)", primitive).asSource();
        world.publish(box);
        world.offer(primitive, "((" + primitive + ") #)", box);
        world.offer(BOOLEAN, "#.equals(#)", box, box);
        world.offer(INT, "#.compareTo(#)", box, box);
    }

    void addStrings() {
        Type string = new Type("String");
        // The first two have the same hash code.
        string.labels = List.of("\"Aa\"", "\"BB\"", "\"\"", "\"na\\u00efve\"", "\"max\"");
        string.hostValue = scope -> Code.of(dice.oneOf("#", "new String(#)"), dice.pick(string.labels));
        string.labels.forEach(label -> world.offer(string, label).asSource());
        world.publish(string);
        world.offer(BOOLEAN, "#.equals(#)", string, string);
    }

    /** Shared counters, used only in ways whose order cannot show, and one for each work item, used in any way. */
    void addAtomics(Type value, String name) {
        String total = dice.name("total");
        String bins = dice.name("bins");
        String owned = dice.name("owned");
        world.field(name, total, "new " + name + "(round)");
        for (String array : List.of(bins, owned)) {
            Code declaration =
                    world.field(name + "[]", array, "new " + name + (array.equals(bins) ? "[4]" : "[ITEMS]"));
            world.setUp.add(Code.of("Arrays.setAll(#, i -> new #(i));", array, name).belongingTo(declaration));
        }
        world.offer(VOID, total + ".addAndGet(#)", value).needing(Need.KERNEL);
        world.offer(VOID, bins + "[#]." + dice.oneOf("incrementAndGet()", "getAndDecrement()"), INDEX)
                .needing(Need.KERNEL);
        if (value != LONG) {
            world.offer(VOID, "atomicAdd(" + bins + "[#], #)", INDEX, value).needing(Need.KERNEL);
            world.offer(value, "atomic" + dice.oneOf("Min", "Max", "And", "Or", "Xor", "Sub", "Xchg")
                    + "(" + owned + "[id], #)", value).needing(Need.ITEM);
        }
        Type own = new Type(name);
        own.mutable = true;
        own.digest = "%s.get()";
        world.offer(own, owned + "[id]").needing(Need.ITEM).asSource();
        world.offer(own, "new " + name + "(#)", value).asSource();
        world.publish(own);
        world.offer(value, "#." + dice.oneOf("getAndAdd", "addAndGet", "getAndSet") + "(#)", own, value);
        world.offer(value, "#." + dice.oneOf("get", "getAndIncrement", "decrementAndGet") + "()", own);
        world.offer(BOOLEAN, "#.compareAndSet(# & 3, #)", own, value, value);
        world.offer(VOID, "#.set(#)", own, value);
    }

    static Type arrayOf(Type element) {
        Type array = new Type(element + "[]");
        array.element = element;
        array.digest = "(%1$s.length < 4 ? -1 : %1$s.length + " + element.digestOf("%1$s[1]") + " * 7L + "
                + element.digestOf("%1$s[3]") + ")";
        return array;
    }

    void publishArray(Type array) {
        world.publish(array);
        world.offer(array.element, "#[#]", array, INDEX);
        world.offer(array.element, "#[#]", array, INDEX);
        world.offer(INT, "#.length", array);
        if (dice.percent(30)) {
            world.offer(BOOLEAN, "(# == #)", array, array);
        }
    }

    private void offerStores(Type array) {
        for (int i = 0; i < 3; i++) {
            world.offer(VOID, "#[#] = #", array, INDEX, array.element);
        }
    }

    private int length() {
        return world.has(Feature.FAULTS) && dice.percent(6) ? dice.below(4) : dice.between(4, 8);
    }

    static String data(Type element, Object seed, String length) {
        return "((" + element + "[]) Data.wild(" + element + ".class, " + seed + ", " + length + "))";
    }
}
