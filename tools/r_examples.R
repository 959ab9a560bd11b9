## *
NAME
