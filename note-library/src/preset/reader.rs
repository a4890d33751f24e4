//! The state that the entries of a preset or a bank share: the file, its recipes and its problems.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    fmt::Display,
    sync::Arc,
};

use super::Fields;
use crate::{
    Place, Problem, RonFile,
    name::{folded, nearest},
    recipe::Recipe,
};

/// The context in which every entry of one file is read.
pub(crate) struct Reader<'a> {
    pub file: &'a RonFile,
    /// The recipes by name. A recipe that has a problem is `None`.
    recipes: BTreeMap<String, Option<Arc<Recipe>>>,
    /// The recipes' names, keyed by their case-folded forms, so that a name in any letter case is
    /// found quickly.
    recipe_names: BTreeMap<String, String>,
    problems: &'a RefCell<Vec<Problem>>,
    max_problems: usize,
    misplaced: Cell<bool>,
}

impl<'a> Reader<'a> {
    pub fn new(
        file: &'a RonFile,
        problems: &'a RefCell<Vec<Problem>>,
        max_problems: usize,
    ) -> Self {
        let (recipes, recipe_names, misplaced) = Default::default();
        Self { file, recipes, recipe_names, problems, max_problems, misplaced }
    }

    pub fn report(&self, place: Place, cause: impl Display) {
        let problem = Problem::at(place, cause);
        // Skip duplicates, because a pattern's entry is read once for each of its notes.
        if !self.is_full() && !self.problems.borrow().contains(&problem) {
            self.problems.borrow_mut().push(problem);
        }
    }

    /// Records that an entry does not cover the keys or velocities that it was meant for, because
    /// it has an error.
    pub fn mark_misplaced(&self) {
        self.misplaced.set(true);
    }

    pub fn has_misplaced(&self) -> bool {
        self.misplaced.get()
    }

    /// Returns the value, or reports the problem and returns `None`.
    pub fn ok_or_report<T>(&self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|Problem { place, cause }| self.report(place, cause)).ok()
    }

    /// Yields the items until the limit on problems is reached.
    pub fn until_problem_limit<I: IntoIterator>(&self, items: I) -> impl Iterator<Item = I::Item> {
        items.into_iter().take_while(|_| !self.is_full())
    }

    fn is_full(&self) -> bool {
        self.problems.borrow().len() >= self.max_problems
    }

    /// Returns a reader that also holds the `recipes` of a preset or a bank.
    pub fn with_recipes(&self, owner: &Fields<'a>) -> Self {
        let mut recipes = BTreeMap::new();
        for (name, raw) in self.until_problem_limit(owner.map("recipes")) {
            let fault = |cause| self.file.problem_at(raw, format!("recipe \"{name}\": {cause}"));
            let recipe = self.file.parse_part(raw).and_then(|recipe: Recipe| {
                if recipes.contains_key(&name) {
                    return Err(fault("it is listed twice".into()));
                }
                recipe.check().map_err(fault).map(|()| Arc::new(recipe))
            });
            recipes.insert(name, self.ok_or_report(recipe));
        }
        let names = recipes.keys().rev().map(|name| (folded(name).collect(), name.clone()));
        Self { recipe_names: names.collect(), recipes, misplaced: self.misplaced.clone(), ..*self }
    }

    /// Looks up a recipe by name. Returns `None` if the recipe has a problem, which has already
    /// been reported.
    pub fn recipe(&self, name: &str) -> Result<Option<Arc<Recipe>>, String> {
        let any_case =
            || self.recipes.get(self.recipe_names.get(&String::from_iter(folded(name)))?);
        self.recipes.get(name).or_else(any_case).cloned().ok_or_else(|| {
            if self.recipes.is_empty() {
                format!("no recipe \"{name}\"; the preset has no `recipes`")
            } else {
                let names = nearest(name, self.recipes.keys().map(String::as_str));
                format!("no recipe \"{name}\"; the nearest names are {names}")
            }
        })
    }
}
