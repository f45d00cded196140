"""Expression shapes that optimisers and instruction selectors look for, in no particular IR.

A row is `(operator operand...)`. Its types are drawn when it is used, all with the same number of lanes:

    T  an integer    N  a narrower one    W  a wider one    F  a float    G  another float    B  a boolean

Values: x y z are T, a b are N, f g h are F, and p q are B. A conversion names its result, as in `zext.W`.
`$name` is one operator of a family, the same throughout the row; `$name2` and `$name3` are other draws.

Any other word is arithmetic on literals, with [ ] for brackets, and takes the type of its place:

    c d e  boundary literals    k j  shift counts, 0 to the width    s  a small number    u v  float literals
    w  the width of T    n  the width of N    min max  the signed limits of T    inf nan
"""

FAMILIES = {
    "cmp": "eq ne slt sle sgt sge ult ule ugt uge",
    "eq": "eq ne",
    "scmp": "slt sle sgt sge",
    "ucmp": "ult ule ugt uge",
    "order": "slt sgt ult ugt",
    "logic": "and or xor",
    "andor": "and or",
    "addsub": "add sub",
    "arith": "add sub mul",
    "assoc": "add mul and or xor",
    "join": "or or add xor",
    "binary": "add sub mul and or xor",
    "any": "add sub mul and or xor shl lshr ashr rotl rotr smin smax umin umax sdiv udiv srem urem",
    "shift": "shl lshr ashr",
    "shr": "lshr ashr",
    "rot": "rotl rotr",
    "move": "shl lshr ashr rotl rotr",
    "div": "sdiv udiv",
    "rem": "srem urem",
    "divrem": "sdiv udiv srem urem",
    "minmax": "smin smax umin umax",
    "count": "ctlz cttz ctpop",
    "unary": "neg not abs",
    "ext": "zext sext",
    "overflow": "sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow "
    "smul.with.overflow umul.with.overflow",
    "sat": "sadd.sat uadd.sat ssub.sat usub.sat",
    "funnel": "shld shrd",  # shifts of two values side by side
    "reorder": "bswap bitreverse",
    "fcmp": "foeq fune folt fole fogt foge",
    "farith": "fadd fsub fmul fdiv",
    "faddsub": "fadd fsub",
    "fminmax": "fmin fmax",
    "fsign": "fneg fabs",
    "round": "floor ceil ftrunc nearest",
    "itof": "sitofp uitofp",
    "ftoi": "fptosi fptoui",
}

# What stands in for an operator that an IR lacks. Here T or F is the type of the operands.
EXPANSIONS = {
    "neg": "(sub 0 x)",
    "not": "(xor x -1)",
    "abs": "(select (slt x 0) (neg x) x)",
    "smin": "(select (slt x y) x y)",
    "smax": "(select (sgt x y) x y)",
    "umin": "(select (ult x y) x y)",
    "umax": "(select (ugt x y) x y)",
    "rotl": "(or (shl x (and y w-1)) (lshr x (and (neg y) w-1)))",
    "rotr": "(or (lshr x (and y w-1)) (shl x (and (neg y) w-1)))",
    "ult": "(slt (xor x min) (xor y min))",
    "ule": "(sle (xor x min) (xor y min))",
    "ugt": "(sgt (xor x min) (xor y min))",
    "uge": "(sge (xor x min) (xor y min))",
    "fabs": "(select (folt f 0.0) (fneg f) f)",
    "fmin": "(select (folt f g) f g)",
    "fmax": "(select (fogt f g) f g)",
}

IDIOMS = {
    "rotates": """
        ($join (shl x k) (lshr x w-k))
        ($join (shl x k) (lshr y w-k))
        ($join (lshr x k) (shl y w-k))
        (or (shl x k) ($shr y j))
        (or ($shift x k) ($shift2 y w-k))
        (or (shl x y) (lshr x (sub w y)))
        (or (shl x z) (lshr y (sub w z)))
        (or (shl x (and y w-1)) (lshr x (and (neg y) w-1)))
        (or (shl x (and z w-1)) (lshr (lshr y 1) (and (not z) w-1)))
        (select (eq z 0) x (or (shl x z) (lshr y (sub w z))))
        ($rot ($rot2 x k) j)
        ($rot ($rot2 x y) z)
        ($rot x ($addsub k y))
        ($rot x ($ext.T a))
        ($eq ($rot x y) c)
        (trunc.T (lshr (or (shl (zext.W x) w) (zext.W y)) k))
    """,
    "byte swaps": """
        (or (shl x 8) (lshr x 8))
        ($ext.T (trunc.N (or (shl x 8) (lshr x 8))))
        (or (shl (and x 0xff) 8) (and (lshr x 8) 0xff))
        (or (or (shl x 24) (shl (and x 0xff00) 8)) (or (and (lshr x 8) 0xff00) (lshr x 24)))
        (or (or (or (shl x 56) (shl (and x 0xff00) 40)) \
                (or (shl (and x 0xff0000) 24) (shl (and x 0xff000000) 8))) \
            (or (or (and (lshr x 8) 0xff000000) (and (lshr x 24) 0xff0000)) \
                (or (and (lshr x 40) 0xff00) (lshr x 56))))
        (or (and (rotl x 8) 0x00ff00ff00ff00ff) (and (rotr x 8) 0xff00ff00ff00ff00))
        ($rot (or (shl (and x 0x00ff00ff00ff00ff) 8) (and (lshr x 8) 0x00ff00ff00ff00ff)) w>>1)
        (or (shl (and x 0x5555555555555555) 1) (and (lshr x 1) 0x5555555555555555))
        (or (shl (zext.T a) n) (zext.T b))
    """,
    "minima and maxima": """
        (select ($cmp x y) x y)
        (select ($cmp x c) x c)
        (select ($cmp x c) x c+1)
        (select ($cmp x c) c-1 x)
        (select ($scmp x 0) (neg x) x)
        (select ($scmp x -1) x (neg x))
        (sub (xor x (ashr x w-1)) (ashr x w-1))
        (xor (add x (ashr x w-1)) (ashr x w-1))
        (select ($cmp x y) (sub x y) (sub y x))
        ($binary ($minmax x y) ($minmax2 x y))
        ($minmax ($minmax2 x y) ($minmax3 x y))
        ($minmax ($minmax2 x c) d)
        ($minmax ($minmax2 x y) x)
        ($minmax (not x) (not y))
        ($cmp ($minmax x y) x)
        ($cmp ($minmax x c) d)
        (select ($cmp x c) c (select ($cmp2 x d) d x))
        (select ($scmp x c) (select ($ucmp x d) x y) z)
        (select ($ucmp (add x c) d) x (select ($scmp x e) y z))
        (trunc.N (smin (smax x -[1<<n-1]) [1<<n-1]-1))
        (trunc.N (umin (smax x 0) [1<<n]-1))
        (xor y (and (xor x y) (sext.T ($cmp x y))))
        ($unary ($unary2 x))
        (abs ($arith x y))
        ($cmp (abs x) c)
    """,
    "carries": """
        ($ucmp (add x y) x)
        ($ucmp (sub x y) x)
        ($cmp (add x c) x)
        ($ucmp (not x) y)
        (add (add y z) (zext.T (ult (add x y) x)))
        (sub (sub y z) (zext.T (ult x y)))
        ($addsub z ($ext.T ($cmp x y)))
        (slt (and (xor (add x y) x) (xor (add x y) y)) 0)
        (slt (and (xor x y) (xor (sub x y) x)) 0)
        (select (ult (add x y) x) -1 (add x y))
        (select ($ucmp (add x y) x) 0 z)
        (select ($ucmp x y) (sub x y) 0)
        (sub (umax x y) y)
        (add (umin x (not y)) y)
        ($eq ($div (mul x y) y) x)
        ($eq ($ext.W ($arith x y)) ($arith ($ext.W x) ($ext.W y)))
        ($ucmp (add x 1<<k) 2<<k)
        (sub (zext.T ($cmp x y)) (zext.T ($cmp2 x y)))
        (select ($cmp x y) -1 (zext.T ($cmp2 x y)))
        (select ($eq x y) 0 (select ($cmp x y) -1 1))
        (select ($cmp x y) 1 (select ($cmp2 x y) -1 0))
        ($cmp (sub (zext.T ($order x y)) (zext.T ($order2 x y))) [s&3]-1)
        (select (eq x y) (zext.T ($ucmp z (not y))) (zext.T ($cmp x y)))
    """,
    "checked arithmetic": """
        ($overflow x c)
        ($overflow x ($ext.T a))
        ($overflow ($addsub x c) d)
        (select ($overflow x y) c ($arith x y))
        (select ($overflow x y) (select ($scmp x 0) min max) ($addsub x y))
        ($andor ($overflow x y) ($cmp x c))
        ($addsub z ($ext.T ($overflow x y)))
        ($sat x c)
        ($sat ($sat2 x c) d)
        ($cmp ($sat x c) d)
        ($cmp ($sat x y) x)
        (trunc.N ($sat ($ext.T a) y))
        ($ext.W ($sat x (trunc.T ($ext2.W y))))
    """,
    "funnels": """
        ($funnel x y k)
        ($funnel x c z)
        ($funnel c x z)
        ($funnel x y ($ext.T a))
        ($funnel x y ($binary z c))
        ($logic ($funnel x y k) ($shift x j))
        ($logic ($funnel x y z) ($shift y z))
        (trunc.N ($funnel x y k))
        ($reorder ($move x k))
        ($move ($reorder x) k)
        ($reorder ($binary ($reorder2 x) y))
        (trunc.N ($reorder x))
        ($reorder ($ext.T a))
        ($cmp ($reorder x) c)
    """,
    "division": """
        ($divrem x c)
        ($divrem x s)
        ($divrem x 1<<k)
        ($divrem x -[1<<k])
        ($divrem c x)
        ($eq ($rem x c) 0)
        ($eq ($rem x 1<<k) 0)
        ($eq ($rem x s) d)
        ($cmp ($div x c) d)
        ($divrem ($divrem2 x c) d)
        ($divrem (mul x c) c)
        ($divrem x (shl 1 y))
        ($divrem x (select p 1<<k 1<<j))
        (sub x (mul ($div x y) y))
        (add (mul ($div x s) s) ($rem x s))
        ($binary ($div x y) ($rem x y))
        ($divrem ($ext.T a) ($ext.T b))
        ($divrem ($unary x) c)
        (ashr (add x (lshr (ashr x w-1) w-k)) k)
    """,
    "widths": """
        (trunc.T ($any ($ext.W x) ($ext2.W y)))
        (trunc.T ($any ($ext.W x) c))
        (trunc.T ($shr (mul ($ext.W x) ($ext.W y)) w))
        (trunc.T ($shr (mul ($ext.W x) c) w+k))
        (trunc.T ($shr (add (add ($ext.W x) ($ext.W y)) 1) 1))
        ($any ($ext.T a) ($ext2.T b))
        ($any ($ext.T a) c)
        (add x (mul ($ext.T a) ($ext.T b)))
        ($cmp ($ext.T a) ($ext2.T b))
        ($cmp ($ext.T a) c)
        ($scmp ($ext.T a) 0)
        ($ext.T (trunc.N x))
        ($ext.T (trunc.N ($any x c)))
        ($ext.W ($ext2.T a))
        (trunc.N ($ext.W x))
        ($ext.W ($any x y))
        ($ext.W ($move x k))
        ($eq ($ext.T (trunc.N x)) x)
        ($cmp (trunc.N x) c)
        ($shift ($ext.T a) k)
        ($shr (shl ($ext.T a) w-n) w-n)
        (and ($ext.T a) [1<<n]-1)
        ($count ($ext.T a))
        (trunc.N ($unary x))
        (select p ($ext.T a) ($ext.T b))
        ($ext.T (select p a c))
    """,
    "selects": """
        ($eq (select p c d) c)
        ($eq (select ($cmp x y) c d) d)
        ($cmp (select p c d) e)
        ($cmp (select p x c) c)
        ($any (select p c d) e)
        ($binary x (select p y 0))
        (select p ($binary x y) x)
        (select p ($binary x y) ($binary x z))
        (select ($cmp x y) 1 0)
        (select ($cmp x y) -1 0)
        (select ($cmp x y) 0 z)
        (select ($cmp x c) d d+1)
        (select ($cmp x y) 1<<k 0)
        (select ($scmp x 0) c d)
        (select ($eq x y) x z)
        (select ($eq x c) ($binary x y) y)
        (select p (select p x y) z)
        (select p (select q x y) y)
        (select ($cmp x y) (select ($cmp2 x y) c d) e)
        (select ($cmp x y) ($binary x y) ($binary2 x y))
        ($any (select p c d) (select p e c))
        ($unary (select p c d))
        (select (not p) x y)
        (select ($eq ($count x) 0) y z)
        (select ($eq ($rot x y) 0) y z)
        (select ($eq (select p c 0) 0) y z)
        (select p ($unary x) ($unary y))
        (select p ($cmp x z) ($cmp y z))
        (select ($logic p q) x y)
        (select ($eq (and x 1<<k) 0) y ($logic y 1<<j))
        ($binary (select p x y) (select p y x))
        (select ($eq x 0) w ($count x))
        (or (and x (sext.T p)) (and y (not (sext.T p))))
    """,
    "compares": """
        ($logic ($cmp x y) ($cmp2 x y))
        ($andor ($cmp x y) ($cmp2 x y))
        ($andor ($cmp x y) ($cmp2 y x))
        ($andor ($order x y) ($order2 x y))
        ($logic ($cmp x y) ($cmp2 x z))
        ($andor ($cmp x y) (not ($cmp2 x y)))
        ($cmp ($binary x y) ($binary2 x y))
        ($cmp ($minmax x y) ($minmax2 x y))
        ($eq ($binary x y) ($binary2 x z))
        ($logic ($cmp x c) ($cmp2 x d))
        ($andor ($cmp x c) ($cmp2 x c+1))
        ($andor ($cmp x c) ($cmp y c))
        ($andor ($scmp x 0) ($cmp x y))
        ($logic ($ext.T ($cmp x y)) ($ext.T ($cmp2 x y)))
        ($eq ($cmp x y) ($cmp2 x y))
        (not ($cmp x y))
        ($cmp x x)
        ($cmp x c)
        ($cmp ($ext.T ($cmp2 x y)) c)
        ($eq (zext.T ($cmp x y)) 0)
        ($cmp ($binary x y) 0)
        ($cmp ($binary x c) d)
        ($cmp ($binary x y) x)
        ($cmp ($binary x z) ($binary y z))
        ($cmp ($addsub x c) ($addsub y d))
        ($cmp ($unary x) ($unary y))
        ($cmp ($shift x k) c)
        ($eq (and x c) c)
        ($eq (and x (shl 1 y)) 0)
        (neg (zext.T ($cmp x y)))
        (and (zext.T p) c)
    """,
    "logic": """
        (not ($logic (not x) (not y)))
        ($logic (not x) (not y))
        ($logic x (not y))
        (not ($binary x y))
        ($binary x (not x))
        ($any x x)
        ($binary x ($binary2 x y))
        ($binary ($binary2 x y) y)
        ($binary ($logic x y) ($logic2 x y))
        ($binary ($logic x y) ($logic2 (not x) y))
        ($binary (and x (not y)) (and (not x) y))
        ($binary ($logic x y) (not x))
        ($binary ($binary2 x y) ($binary2 x z))
        (or (and x z) (and y (not z)))
        (xor (and (xor x y) z) y)
        ($join (and x c) (and y ~c))
        ($binary ($binary2 x y) ($binary3 x y))
        ($binary ($binary2 x (not y)) y)
        ($binary ($logic x (not y)) ($logic2 x y))
        ($binary ($unary x) ($binary2 x y))
        ($binary ($logic ($logic2 x y) z) x)
        ($addsub ($addsub2 x y) ($addsub3 x z))
        ($logic ($logic2 x c) d)
        ($logic (and x c) ~c)
    """,
    "bit tricks": """
        ($logic x (add x -1))
        ($logic x (sub x 1))
        ($logic x (neg x))
        ($logic (not x) ($addsub x 1))
        ($eq (and x (sub x 1)) 0)
        ($cmp ($count x) s)
        ($eq (and ($count x) 1) 0)
        ($count ($logic x c))
        ($count ($unary x))
        (sub w-1 (ctlz x))
        (xor (ctlz x) w-1)
        (lshr ($count x) s)
        (and x (sub (shl 1 y) 1))
        (and x (not (shl -1 y)))
        (and x (lshr -1 (sub w y)))
        ($logic x (shl 1 y))
        (and x (rotl -2 y))
        (and ($shr x y) 1)
        (and ($shr x k) [1<<j]-1)
        ($shr (or x (neg x)) w-1)
        (and x (ashr x w-1))
        (add (and x y) ($shr (xor x y) 1))
        (and (add x [1<<k]-1) -[1<<k])
    """,
    "shifts": """
        ($move x k)
        ($move x c)
        ($move c x)
        ($shift ($shift2 x k) j)
        ($shift ($shift2 x k) k)
        ($shift ($shift x k) w-k)
        ($shift ($shift2 x y) y)
        ($move x (and y w-1))
        ($move x (and y c))
        ($move x ($addsub y w))
        ($shift ($binary x c) k)
        ($binary ($shift x k) c)
        ($binary ($shift x z) ($shift y z))
        ($binary ($shift x k) ($shift y k))
        ($binary x ($shift y k))
        (neg ($shr x w-1))
        ($shr (shl x w-n) w-n)
        ($move x (trunc.T ($ext.W y)))
        (mul x (shl 1 y))
    """,
    "constants": """
        ($any x c)
        ($any x 0)
        ($any x 1)
        ($any x -1)
        ($any x min)
        ($any 0 x)
        ($any -1 x)
        ($cmp x min)
        ($cmp x max)
        ($cmp x 0)
        ($any ($any2 x c) d)
        ($any c x)
        ($any c d)
        ($cmp c d)
        ($count c)
        ($ext.T (trunc.N c))
        ($assoc ($assoc x c) d)
        ($arith ($arith2 x c) d)
        ($addsub c ($addsub2 d x))
        ($addsub ($addsub2 x c) -c)
        ($assoc ($assoc x c) ($assoc y d))
        ($assoc ($assoc ($assoc x y) z) x)
        ($addsub (mul x c) (mul x d))
        ($arith (neg x) (neg y))
        ($arith x (neg y))
        ($addsub (not x) 1)
        (not ($addsub x c))
        (mul x 1<<k)
        (mul x [1<<k]+1)
        (mul x [1<<k]-1)
        (mul x -s)
    """,
    "addresses": """
        (add x (shl y s&3))
        (add (add x (shl y s&3)) c)
        (add (add x c) (mul y s))
        (add x (shl ($ext.T a) s&3))
        (add ($ext.T (add a c)) x)
        (or (shl x k) s)
        ($addsub z (mul x y))
    """,
    "float identities": """
        ($farith f 0.0)
        ($farith f -0.0)
        ($farith 0.0 f)
        ($farith -0.0 f)
        ($farith f 1.0)
        ($farith f -1.0)
        ($farith f 2.0)
        ($farith f u)
        ($farith u v)
        ($farith f f)
        ($farith ($farith2 f u) v)
        ($farith ($farith2 f g) g)
        ($farith ($fsign f) ($fsign2 g))
        ($farith f (fneg g))
        ($fsign ($farith f g))
        ($fsign ($fsign2 f))
        ($faddsub (fmul f g) h)
        ($faddsub h (fmul (fneg f) g))
        (fsqrt (fmul f f))
        (fdiv 1.0 (fsqrt f))
        (copysign f u)
        (copysign u f)
        (copysign ($fsign f) ($fsign2 g))
        (copysign (copysign f g) h)
        ($round ($round2 f))
        ($round u)
        ($round (fadd f (copysign 0.5 f)))
        (fsub f ($round f))
    """,
    "float compares": """
        (select ($fcmp f g) f g)
        (select ($fcmp f g) g f)
        (select ($fcmp f u) f u)
        (select ($fcmp f 0.0) f -0.0)
        (select ($fcmp f -0.0) 0.0 f)
        (select ($fcmp f 0.0) (fneg f) f)
        (select ($fcmp f g) x y)
        (select ($cmp x y) f g)
        (select (fune f f) g ($fminmax f g))
        ($fminmax f u)
        ($fminmax u f)
        ($fminmax u v)
        ($fminmax ($fminmax2 f u) v)
        ($fminmax f ($fsign f))
        ($logic ($fcmp f g) ($fcmp2 f g))
        ($andor ($fcmp f f) ($fcmp g g))
        ($andor ($fcmp f u) ($fcmp2 f v))
        (not ($fcmp f g))
        ($fcmp u v)
        ($fcmp f nan)
        ($fcmp (fabs f) inf)
        ($fcmp ($fsign f) ($fsign g))
        ($fcmp (fsub f g) 0.0)
    """,
    "conversions": """
        ($ftoi.T ($itof.F x))
        ($itof.F ($ftoi.T f))
        ($itof.F ($ext.T a))
        ($itof.F ($ext.W x))
        ($itof.F ($logic x c))
        ($itof.F ($shr x k))
        ($itof.F ($ext.T p))
        ($itof.F c)
        ($ftoi.T u)
        ($ftoi.T ($round f))
        ($ftoi.T (fmul f 1<<k))
        ($ftoi.T (fmin (fmax f min) max))
        (trunc.N ($ftoi.T f))
        ($fcmp ($itof.F x) u)
        ($farith ($itof.F x) ($itof.F y))
        (fcast.F (fcast.G f))
        (fcast.F ($farith (fcast.G f) (fcast.G g)))
        (fcast.F ($round (fcast.G f)))
        (fcast.G ($itof.F x))
        (fcast.G ($fsign f))
        ($fcmp (fcast.G f) (fcast.G g))
        (bitcast.F ($logic (bitcast.T f) min))
        (bitcast.F (and (bitcast.T f) max))
        (bitcast.F (or (and (bitcast.T f) max) (and (bitcast.T g) min)))
        (bitcast.T ($fsign (bitcast.F x)))
        ($scmp (bitcast.T f) 0)
        (bitcast.T (select p (bitcast.F x) f))
    """,
}
