extends SceneTree
## Runs each test in a level of its own. An argument after `--` chooses a suite, or tests by a part of their names.

const SUITES := ["cases", "characters", "crowds", "figures", "minds", "solids"]


func _initialize() -> void:
	var failures := 0
	var chosen := "".join(OS.get_cmdline_user_args())
	await physics_frame
	for name: String in SUITES:
		var suite: Script = load("res://tests/%s.gd" % name)
		for method in suite.get_script_method_list():
			if method.name.begins_with("test_") and (chosen.is_empty() or chosen in name + method.name):
				var faults := await _run(suite, method.name)
				print("ok " if faults.is_empty() else "FAILED ", method.name, " ", " ".join(faults))
				failures += faults.size()
	quit(mini(failures, 1))


## A test that gives numbers is run with a CharacterBody3D too, and the two must agree.
func _run(suite: Script, test: String) -> PackedStringArray:
	var level: Node = suite.new()
	root.add_child(level)
	var ours: Variant = await level.call(test)
	var faults: PackedStringArray = level.faults
	var within: float = level.tolerance
	level.free()
	if ours != null:
		level = suite.new()
		level.use_engines_body()
		root.add_child(level)
		var theirs: Array = await level.call(test)
		for index in theirs.size():
			var gap: Variant = ours[index] - theirs[index]
			if (gap.length() if gap is Vector3 else absf(gap)) > within:
				faults.append("[answer %d is %s, and Godot's is %s]" % [index, ours[index], theirs[index]])
		faults.append_array(level.faults)
		level.free()
	return faults
