/** What an element can be given to hold. Anything false stands for nothing. */
type Child = Node | string | false | undefined | Child[];
