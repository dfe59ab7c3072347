extends SceneTree
## Checks the reference against the classes. The argument after `--` is the folder of the docs.

var _faults := PackedStringArray()


func _initialize() -> void:
	var sections := {}
	for section in _page("godot-reference").split("\n## ").slice(1):
		sections[section.get_slice("\n", 0)] = section
	for type in ClassDB.get_class_list():
		if type.begins_with("Gardariki") and ClassDB.can_instantiate(type) and type != "GardarikiClock":
			_check(type, sections.get(type, ""))
	print("FAILED" if _faults else "ok", " the reference ", " ".join(_faults))
	quit(mini(_faults.size(), 1))


func _page(name: String) -> String:
	return FileAccess.get_file_as_string("%s/%s.md" % [OS.get_cmdline_user_args()[0], name])


func _check(type: String, section: String) -> void:
	var object: Object = ClassDB.instantiate(type)
	var real := ["Extends " + ClassDB.get_parent_class(type)]
	var accessors := []
	for property in ClassDB.class_get_property_list(type, true):
		var kind: String = property.class_name if property.type == TYPE_OBJECT else type_string(property.type)
		var value: Variant = object.get(property.name)
		var shown := str(snappedf(value, 0.001)) if value is float else var_to_str(value)
		real.append("Property %s %s %s" % [property.name, kind, shown])
		accessors += ["get_" + property.name, "set_" + property.name]
	for method in ClassDB.class_get_method_list(type, true):
		if method.name not in accessors:
			real.append("Method " + method.name)
	for each in ClassDB.class_get_signal_list(type, true):
		real.append("Signal " + each.name)
	var written := _written(section)
	for line: String in real + written:
		if (line in real) != (line in written):
			_faults.append("[%s %s: %s]" % [type, "has" if line in real else "lacks", line])
	if object is GardarikiSettings:
		_check_settings(object)
	elif object is Node:
		object.free()


func _check_settings(settings: GardarikiSettings) -> void:
	var pages := _page("bodies") + _page("moves")
	var inherited := Resource.new().get_property_list()
	for property in settings.get_property_list():
		if property.type != TYPE_NIL and property not in inherited and property.name not in pages:
			_faults.append("[no page has the setting %s]" % property.name)


## What a section says, in the same form.
func _written(section: String) -> Array:
	var lines := ["Extends " + section.get_slice("Extends `", 1).get_slice("`", 0)]
	var table := ""
	for row in section.split("\n"):
		var cells := row.replace("`", "").trim_prefix("| ").split(" | ")
		if row.begins_with("| `") and table == "Property":
			lines.append("Property " + " ".join(cells.slice(0, 3)))
		elif row.begins_with("| `"):
			for found in RegEx.create_from_string("(\\w+)\\(").search_all(cells[0]):
				lines.append("%s %s" % [table, found.get_string(1)])
		elif row.begins_with("| "):
			table = cells[0]
	return lines
