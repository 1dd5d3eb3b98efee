/* A little of everything that DWARF describes. */
struct node {
  struct node* next;
  char name[4];
  unsigned flag : 1;
};

int elsewhere(char* text);

static inline int inner(int count) {
  char on_stack[count];
  return elsewhere(on_stack) * 3;
}

static inline int middle(int count) { return inner(count) + inner(count + 1); }

int outer(struct node* node, int count) {
  return count > 4 ? middle(count) : elsewhere(node->name) + 1;
}
