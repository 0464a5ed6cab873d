//! The calls to UI Automation.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use statewalk_ui::DriverError;
use uiautomation::core::UICacheRequest;
use uiautomation::events::{CustomEventHandlerFn, CustomStructureChangedEventHandlerFn, UIEventType};
use uiautomation::patterns::{
    UIExpandCollapsePattern, UIInvokePattern, UIRangeValuePattern, UIScrollPattern, UISelectionItemPattern,
    UITogglePattern, UIValuePattern, UIWindowPattern,
};
use uiautomation::screenshots::Screenshot;
use uiautomation::types::{Rect, TreeScope, UIProperty as Property};
use uiautomation::variants::Variant;
use uiautomation::{UIAutomation, UIElement};
use windows_sys::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, SetProcessDpiAwarenessContext,
};

use super::{Automation, UiaAction};
use crate::native::{Area, Element};
use crate::{Result, failed, picture};

const PROPERTIES: [Property; 18] = [
    Property::FrameworkId,
    Property::ControlType,
    Property::Name,
    Property::AutomationId,
    Property::BoundingRectangle,
    Property::IsEnabled,
    Property::IsOffscreen,
    Property::IsPassword,
    Property::ValueValue,
    Property::ValueIsReadOnly,
    Property::IsValuePatternAvailable,
    Property::IsTogglePatternAvailable,
    Property::ToggleToggleState,
    Property::IsExpandCollapsePatternAvailable,
    Property::ExpandCollapseExpandCollapseState,
    Property::SelectionItemIsSelected,
    Property::WindowIsModal,
    Property::ScrollVerticallyScrollable,
];
const EVENTS: [UIEventType; 4] = [
    UIEventType::Window_WindowOpened,
    UIEventType::Window_WindowClosed,
    UIEventType::MenuOpened,
    UIEventType::MenuClosed,
];
/// `UIA_E_TIMEOUT`
const TIMED_OUT: i32 = 0x8013_1505_u32 as i32;
/// `ExpandCollapseState_LeafNode`
const LEAF: i32 = 3;
const MOST_DEPTH: usize = 100;

pub struct Uia {
    automation: UIAutomation,
    cache: UICacheRequest,
    /// Those of the last read. An element's key is its place here.
    elements: Vec<UIElement>,
    events: Arc<AtomicUsize>,
}

/// UI Automation gives physical pixels. On a scaled display, Windows would take those of a click or a picture as scaled.
#[allow(unsafe_code)]
fn use_physical_pixels() {
    // SAFETY: the argument is a constant of the API. The call fails only if the choice has been made already.
    unsafe { SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2) };
}

impl Uia {
    pub fn connect() -> Result<Self> {
        use_physical_pixels();
        Self::new().map_err(|error| failed(format!("cannot use UI Automation: {error}")))
    }

    fn new() -> uiautomation::Result<Self> {
        let automation = UIAutomation::new()?;
        let (cache, root) = (automation.create_cache_request()?, automation.get_root_element()?);
        let events = Arc::new(AtomicUsize::new(0));
        PROPERTIES.into_iter().try_for_each(|property| cache.add_property(property))?;
        cache.set_tree_scope(TreeScope::Subtree)?;
        let counter = Arc::clone(&events);
        let count = move || {
            counter.fetch_add(1, Ordering::Relaxed);
            Ok(())
        };
        for event in EVENTS {
            let count = count.clone();
            let handler: Box<CustomEventHandlerFn> = Box::new(move |_, _| count());
            let handler = handler.into();
            automation.add_automation_event_handler(event, &root, TreeScope::Subtree, None, &handler)?;
        }
        let handler: Box<CustomStructureChangedEventHandlerFn> = Box::new(move |_, _, _| count());
        automation.add_structure_changed_event_handler(&root, TreeScope::Subtree, None, &handler.into())?;
        Ok(Self { automation, cache, elements: Vec::new(), events })
    }

    fn element(&mut self, cached: UIElement, depth: usize) -> Element {
        let value = |property| cached.get_cached_property_value(property).ok();
        let is =
            |property| value(property).and_then(|value| TryInto::<bool>::try_into(value).ok()) == Some(true);
        let state = |pattern, property| {
            if is(pattern) { TryInto::<i32>::try_into(value(property)?).ok() } else { None }
        };
        let rect = cached.get_cached_bounding_rectangle().unwrap_or_default();
        let has_value = is(Property::IsValuePatternAvailable);
        let text = if has_value { value(Property::ValueValue) } else { None };
        let toggle = state(Property::IsTogglePatternAvailable, Property::ToggleToggleState);
        let expansion =
            state(Property::IsExpandCollapsePatternAvailable, Property::ExpandCollapseExpandCollapseState);
        let mut element = Element {
            class: cached.get_cached_control_type().map(|kind| format!("{kind:?}")).unwrap_or_default(),
            key: self.elements.len().to_string(),
            name: cached.get_cached_name().unwrap_or_default(),
            id: cached.get_cached_automation_id().unwrap_or_default(),
            value: text.and_then(|text| text.get_string().ok()).unwrap_or_default(),
            area: Area::new((rect.get_left(), rect.get_top(), rect.get_width(), rect.get_height())),
            disabled: !is(Property::IsEnabled),
            hidden: is(Property::IsOffscreen),
            checked: toggle.map(|state| state == 1),
            expanded: expansion.filter(|&state| state != LEAF).map(|state| state != 0),
            selected: is(Property::SelectionItemIsSelected),
            is_password: is(Property::IsPassword),
            is_read_only: has_value && is(Property::ValueIsReadOnly),
            is_modal: is(Property::WindowIsModal),
            scrolls: is(Property::ScrollVerticallyScrollable),
            ..Element::default()
        };
        let children =
            if depth < MOST_DEPTH { cached.get_cached_children().unwrap_or_default() } else { Vec::new() };
        self.elements.push(cached);
        element.children = children.into_iter().map(|child| self.element(child, depth + 1)).collect();
        element
    }
}

fn call(element: &UIElement, action: &UiaAction) -> uiautomation::Result<()> {
    match action {
        // There a dialog that it opens would hold up this call, and every read, until it closed.
        UiaAction::Invoke if element.get_cached_framework_id().is_ok_and(|id| id == "WinForm") => {
            element.click()
        }
        UiaAction::Invoke => element.get_pattern::<UIInvokePattern>()?.invoke(),
        UiaAction::Expand => element.get_pattern::<UIExpandCollapsePattern>()?.expand(),
        UiaAction::Collapse => element.get_pattern::<UIExpandCollapsePattern>()?.collapse(),
        UiaAction::Toggle => element.get_pattern::<UITogglePattern>()?.toggle(),
        UiaAction::Select => element.get_pattern::<UISelectionItemPattern>()?.select(),
        UiaAction::SetValue(text) => element.get_pattern::<UIValuePattern>()?.set_value(text),
        UiaAction::SetRange(percent) => {
            let range = element.get_pattern::<UIRangeValuePattern>()?;
            let (least, most) = (range.get_minimum()?, range.get_maximum()?);
            range.set_value(least + (most - least) * f64::from(*percent) / 100.0)
        }
        UiaAction::ScrollToEnd => element.get_pattern::<UIScrollPattern>()?.set_scroll_percent(-1.0, 100.0),
        UiaAction::Close => element.get_pattern::<UIWindowPattern>()?.close(),
        UiaAction::Click => element.click(),
        UiaAction::Keys(keys) => element.send_keys(keys, 0),
        UiaAction::Text(text) => element.send_text(text, 0),
    }
}

impl Automation for Uia {
    fn windows(&mut self, process: u32) -> Result<Vec<Element>> {
        let read = || {
            let id = Variant::from(process as i32);
            let own = self.automation.create_property_condition(Property::ProcessId, id, None)?;
            self.automation.get_root_element()?.find_all_build_cache(TreeScope::Children, &own, &self.cache)
        };
        let windows = match read() {
            Err(error) if error.code() == TIMED_OUT => return Err(DriverError::Hung),
            // A window may close while it is read.
            windows => windows.unwrap_or_default(),
        };
        self.elements.clear();
        Ok(windows.into_iter().map(|window| self.element(window, 0)).collect())
    }

    /// A method that opens a modal dialog may not return until it times out, and has then done its work.
    fn call(&mut self, key: &str, action: &UiaAction) -> bool {
        let element = key.parse().ok().and_then(|index: usize| self.elements.get(index));
        element
            .is_some_and(|element| call(element, action).err().is_none_or(|error| error.code() == TIMED_OUT))
    }

    fn events(&self) -> usize {
        self.events.load(Ordering::Relaxed)
    }

    fn screenshot(&mut self, Area { x, y, width, height }: Area) -> Option<Vec<u8>> {
        let shot = Screenshot::capture_rect(Rect::new(x, y, x + width, y + height)).ok()?.to_rgba();
        picture::of_pixels(shot.pixels(), (shot.width() as usize, shot.height() as usize), 4)
    }
}

impl Drop for Uia {
    fn drop(&mut self) {
        let _ = self.automation.remove_all_event_handlers();
    }
}
