package compat

import (
	"fmt"
	"go/types"
	"strings"
)

const module = "msp-verify"

func ours(object types.Object) bool {
	return object.Pkg() != nil && strings.HasPrefix(object.Pkg().Path()+"/", module+"/")
}

func publicName(object types.Object) string {
	return strings.TrimPrefix(object.Pkg().Path(), module+"/") + "." + object.Name()
}

// spell writes a type that was met at place. Unlike types.TypeString, it leaves
// out what no caller depends on: parameters' names, aliases and internal packages.
func (a *api) spell(t types.Type, place string) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		var args []string
		for arg := range t.TypeArgs().Types() {
			args = append(args, a.spell(arg, place))
		}
		if args == nil {
			return a.nameOf(t.Obj(), place)
		}
		return fmt.Sprintf("%s[%s]", a.nameOf(t.Obj(), place), strings.Join(args, ", "))
	case *types.TypeParam:
		return fmt.Sprint("T", t.Index())
	case *types.Pointer:
		return "*" + a.spell(t.Elem(), place)
	case *types.Slice:
		return "[]" + a.spell(t.Elem(), place)
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), a.spell(t.Elem(), place))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", a.spell(t.Key(), place), a.spell(t.Elem(), place))
	case *types.Chan:
		return map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + a.spell(t.Elem(), place)
	case *types.Signature:
		text := fmt.Sprintf("func%s(%s)", a.typeParams(t.TypeParams(), place), a.tuple(t.Params(), t.Variadic(), place))
		if t.Results().Len() > 0 {
			text += fmt.Sprintf(" (%s)", a.tuple(t.Results(), false, place))
		}
		return text
	case *types.Struct:
		var fields []string
		for field := range t.Fields() {
			fields = append(fields, field.Name()+" "+a.spell(field.Type(), place))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case *types.Interface:
		if !t.IsMethodSet() {
			return t.String()
		}
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+" "+a.spell(method.Type(), place))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	case *types.Basic:
		return types.Typ[t.Kind()].Name() // byte is uint8
	default:
		return t.String()
	}
}

func (a *api) nameOf(object *types.TypeName, place string) string {
	switch {
	case object.Pkg() == nil:
		return object.Name()
	case !ours(object):
		return publicName(object)
	case a.names[object] == "":
		name := place + "~"
		for _, taken := a.surface[name]; taken; _, taken = a.surface[name] {
			name += "~"
		}
		a.name(object, name)
	}
	return a.names[object]
}

func (a *api) tuple(vars *types.Tuple, variadic bool, place string) string {
	var list []string
	for v := range vars.Variables() {
		list = append(list, a.spell(v.Type(), place))
	}
	if variadic {
		list[len(list)-1] = "..." + strings.TrimPrefix(list[len(list)-1], "[]")
	}
	return strings.Join(list, ", ")
}

func (a *api) typeParams(params *types.TypeParamList, place string) string {
	var constraints []string
	for param := range params.TypeParams() {
		constraints = append(constraints, a.spell(param.Constraint(), place))
	}
	if constraints == nil {
		return ""
	}
	return "[" + strings.Join(constraints, ", ") + "]"
}
