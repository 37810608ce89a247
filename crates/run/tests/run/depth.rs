use quadrille_run::Options;
use quadrille_run::cubes::depth::{count_behind, deepen};
use quadrille_testing::ask;

#[test]
fn hard_cubes_are_cut_further_and_a_checkpoint_tells_how_far() {
    let pigeons = "[vars]\n'sits[product(range(10), range(9))]' = 'bool'\n[constraints]\n\
        seated = 'all(any(sits[(p, h)] for h in range(9)) for p in range(10))'\n\
        alone = 'all(sum(sits[(p, h)] for p in range(10)) <= 1 for h in range(9))'";
    ask(pigeons, |question| {
        let (kind, recipe) = (question.kind(), Options { no_symmetry: true, ..Options::default() }.recipe());
        let encoding = question.encode(None, &recipe).unwrap();
        let cut = |count| kind.cubes(question, &encoding, count);
        let [easy, hard] =
            [u64::MAX, 20_000].map(|effort| deepen(&encoding.cnf, cut, effort, question.budget).unwrap());
        assert!(easy == 48 && hard > 48);
        assert_eq!([easy, hard].map(|count| count_behind(cut(count).unwrap().len())), [easy, hard]);
    });
}
