package dev.kernlift.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The tally of a run, shared by its shards. A class counts as passed only if it did so in every configuration. */
final class Report {
    private static final int PROGRESS_EVERY = 20;

    private final List<String> findings = new ArrayList<>();
    private final Set<String> devices = new TreeSet<>();
    private final Map<String, Integer> optimisations = new TreeMap<>();
    private int classes;
    private int bodies;
    private int faults;
    private int skipped;

    synchronized void passed(int bodiesOfClass, List<Verdict> verdicts) {
        classes++;
        bodies += bodiesOfClass;
        for (Verdict verdict : verdicts) {
            devices.add(verdict.detail());
            faults += verdict.faults();
            verdict.optimisations().forEach(name -> optimisations.merge(name, 1, Integer::sum));
        }
        if (classes % PROGRESS_EVERY == 0) {
            System.err.println(classes + " classes passed, " + findings.size() + " failed");
        }
    }

    /** Counts a valid class on which javac itself crashed, or which happens to use an atomic like a lock. */
    synchronized void skipped() {
        skipped++;
    }

    synchronized void failed(String finding) {
        findings.add(finding);
        System.err.println(finding);
    }

    synchronized List<String> findings() {
        return List.copyOf(findings);
    }

    synchronized Set<String> devices() {
        return Set.copyOf(devices);
    }

    /** To how many of the classes that passed the optimisation applied, by its name in an explanation. */
    synchronized int classesWith(String optimisation) {
        return optimisations.getOrDefault(optimisation, 0);
    }

    synchronized int classesPassed() {
        return classes;
    }

    synchronized int faultsCompared() {
        return faults;
    }

    @Override
    public synchronized String toString() {
        return classes + " kernel classes with " + bodies + " generated bodies gave Java's answers on " + devices + ", "
                + faults + " exceptions among them; " + findings.size() + " classes did not"
                + (skipped == 0 ? "" : ", and " + skipped + " were skipped") + "\nOptimised: " + optimisations;
    }
}
