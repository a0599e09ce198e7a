//! Host memory that a plan and Rust code use by turns.

use std::{
    cell::{Ref, RefCell, RefMut},
    marker::PhantomData,
    ops::{Deref, DerefMut},
    panic::RefUnwindSafe,
    ptr::NonNull,
};

use crate::{sys, Element, Error, Result, Source, Target};

/// Says who has a cell's elements: any number of copies, or one [`SliceMut`].
#[derive(Debug, Default)]
pub(crate) struct Lock(RefCell<()>);

// It guards no invariant that a panic could break, since any bytes are an `Element`.
impl RefUnwindSafe for Lock {}

impl Lock {
    /// Keeps Rust code from the elements until the result is dropped.
    pub(crate) fn claim_for_copy(&self) -> Result<Ref<'_, ()>> {
        self.0.try_borrow().map_err(|_| {
            Error::invalid("a SliceCell of this copy is still borrowed through borrow_mut".into())
        })
    }
}

/// A host slice that can be refilled or read between the runs of a [`Plan`](crate::Plan).
///
/// A shared borrow of the cell is a source or a destination. As with a `RefCell`, the rule that
/// copies and references never overlap in time is checked when the program runs.
#[derive(Debug)]
pub struct SliceCell<'a, T> {
    elements: NonNull<[T]>,
    lock: Lock,
    borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T: Element> SliceCell<'a, T> {
    /// Borrows a slice, array, vector or pinned buffer.
    pub fn new(elements: &'a mut [T]) -> Self {
        Self { elements: elements.into(), lock: Lock::default(), borrow: PhantomData }
    }

    /// Lends the elements, for reading or writing. Until the result is dropped, copies that use
    /// the cell are refused.
    ///
    /// It fails while they are already lent, or while an open scope has queued a copy of them.
    pub fn borrow_mut(&self) -> Result<SliceMut<'_, T>> {
        let claim = self.lock.0.try_borrow_mut().map_err(|_| {
            Error::invalid("the SliceCell is already borrowed, or queued in an open scope".into())
        })?;
        Ok(SliceMut { elements: self.elements, _claim: claim, borrow: PhantomData })
    }
}

impl<'a, T: Element> From<&'a SliceCell<'_, T>> for Target<'a, T> {
    fn from(cell: &'a SliceCell<'_, T>) -> Self {
        let (pointer, len) = (cell.elements.as_ptr().cast(), cell.elements.len());
        let mut target = Self::new(pointer, len, sys::PC_MEMORY_HOST);
        target.lock = Some(&cell.lock);
        target
    }
}

impl<'a, T: Element> From<&'a SliceCell<'_, T>> for Source<'a, T> {
    fn from(cell: &'a SliceCell<'_, T>) -> Self {
        Target::from(cell).into()
    }
}

/// The elements of a [`SliceCell`], lent by [`SliceCell::borrow_mut`].
#[derive(Debug)]
pub struct SliceMut<'a, T> {
    // Not a reference, which would have to stay exclusive a moment longer than the claim lasts.
    elements: NonNull<[T]>,
    _claim: RefMut<'a, ()>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Deref for SliceMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the cell borrows the slice, and the claim excludes copies and other loans.
        unsafe { self.elements.as_ref() }
    }
}

impl<T> DerefMut for SliceMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { self.elements.as_mut() }
    }
}
