package com.aparapi;

import dev.kernlift.internal.executor.Grid;
import dev.kernlift.internal.executor.WorkItem;

/**
 * What a work item can learn of its place, and the barriers. A dimension that the range does not have gives an id of
 * 0 and a size of 1. Every item of a group must come to the same barriers; nothing waits for other groups.
 */
abstract class KernelIds {
    WorkItem item = new WorkItem(Grid.SINGLE, 0);
    /** The global id along {@link WorkItem#inner}, kept here so that the JIT can hold it in a register. */
    int innerId;

    /** This work item's index in the whole range, along dimension 0. */
    protected final int getGlobalId() {
        return getGlobalId(0);
    }

    /** This work item's index in the whole range, along a dimension. */
    protected final int getGlobalId(int dimension) {
        return dimension == item.inner() ? innerId : item.here().globalId(dimension);
    }

    /** This work item's index in its group, along dimension 0. */
    protected final int getLocalId() {
        return getLocalId(0);
    }

    /** This work item's index in its group, along a dimension. */
    protected final int getLocalId(int dimension) {
        return item.localId(dimension, getGlobalId(dimension));
    }

    /** The index of this work item's group, along dimension 0. */
    protected final int getGroupId() {
        return getGroupId(0);
    }

    /** The index of this work item's group, along a dimension. */
    protected final int getGroupId(int dimension) {
        return item.groupId(dimension, getGlobalId(dimension));
    }

    /** The number of work items, along dimension 0. */
    protected final int getGlobalSize() {
        return item.grid().globalSize(0);
    }

    /** The number of work items, along a dimension. */
    protected final int getGlobalSize(int dimension) {
        return item.grid().globalSize(dimension);
    }

    /** The number of work items in a group, along dimension 0. */
    protected final int getLocalSize() {
        return item.grid().localSize(0);
    }

    /** The number of work items in a group, along a dimension. */
    protected final int getLocalSize(int dimension) {
        return item.grid().localSize(dimension);
    }

    /** The number of groups, along dimension 0. */
    protected final int getNumGroups() {
        return item.grid().groups(0);
    }

    /** The number of groups, along a dimension. */
    protected final int getNumGroups(int dimension) {
        return item.grid().groups(dimension);
    }

    /** The running pass, counted from 0. */
    protected final int getPassId() {
        return item.pass();
    }

    /** Waits for the other items of this group, and makes their stores to local arrays visible. */
    protected final void localBarrier() {
        item.barrier();
    }

    /** Waits for the other items of this group, and makes their stores to ordinary arrays visible. */
    protected final void globalBarrier() {
        item.barrier();
    }

    /** Waits for the other items of this group, and makes their stores to all arrays visible. */
    protected final void localGlobalBarrier() {
        item.barrier();
    }

    /** A copy that shares everything, whatever a subclass does in {@code clone()}. */
    final Object kernliftTwin() throws CloneNotSupportedException {
        return super.clone();
    }
}
