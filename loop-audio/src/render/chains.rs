/// A hash table from keys to numbered slots, with separate chaining. It allocates only when it is
/// made.
///
/// Each slot is stored under at most one key. Different keys may share a chain, so callers must
/// check each slot that they find.
pub(super) struct Chains {
    /// Each chain is a circular, doubly linked list. The slots' links come first, and then each
    /// chain's head.
    links: Box<[Link]>,
    slots: usize,
}

#[derive(Clone, Copy)]
struct Link {
    previous: usize,
    next: usize,
}

impl Link {
    fn alone(index: usize) -> Self {
        Self { previous: index, next: index }
    }
}

impl Chains {
    pub fn new(slots: usize) -> Self {
        Self { links: (0..2 * slots).map(Link::alone).collect(), slots }
    }

    pub fn insert(&mut self, key: u64, slot: usize) {
        let head = self.head(key);
        let next = std::mem::replace(&mut self.links[head].next, slot);
        self.links[next].previous = slot;
        self.links[slot] = Link { previous: head, next };
    }

    /// Removes a slot from its chain. This does nothing if the slot is in no chain.
    pub fn remove(&mut self, slot: usize) {
        let Link { previous, next } = std::mem::replace(&mut self.links[slot], Link::alone(slot));
        self.links[previous].next = next;
        self.links[next].previous = previous;
    }

    /// Returns every slot that may be under `key`.
    pub fn slots(&self, key: u64) -> impl Iterator<Item = usize> {
        let (head, next) = (self.head(key), |&slot: &usize| Some(self.links[slot].next));
        std::iter::successors(next(&head), next).take_while(move |&slot| slot != head)
    }

    /// Visits every slot that may be under `key`, and removes those for which `keep` is false.
    pub fn retain(&mut self, key: u64, mut keep: impl FnMut(usize) -> bool) {
        let head = self.head(key);
        let mut slot = self.links[head].next;
        while slot != head {
            let next = self.links[slot].next;
            if !keep(slot) {
                self.remove(slot);
            }
            slot = next;
        }
    }

    fn head(&self, key: u64) -> usize {
        let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        self.slots + ((hash * self.slots as u64) >> 32) as usize
    }
}
